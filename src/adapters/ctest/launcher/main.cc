// A library for LD_PRELOAD in CTest alone. CTest gives all its tests one environment and does not
// name their processes. This gives each test the variables of a shard that no running test has, and
// prints its process id. It links to nothing, and uses the C library that CTest has loaded.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "adapters/ctest/launcher/launch_mark.h"

// CTest has one thread when it starts, and so has a child that it has forked.
// NOLINTBEGIN(concurrency-mt-unsafe)
namespace assay {
namespace {

struct Pool {
  pid_t ctest = 0;
  int output = -1;  // CTest's own standard output.
  char* variables = nullptr;
  int shards = 0;
  pid_t* holders = nullptr;  // By shard, in memory that CTest's children share.
  const char* environment_file = nullptr;
};
Pool pool;

// Takes this library off the front of LD_PRELOAD, so that no test loads it.
void LeaveEnvironment() {
  unsetenv(kCtestShardsVariable);
  unsetenv(kCtestEnvironmentVariable);
  const char* preload = std::getenv("LD_PRELOAD");
  const char* rest = preload == nullptr ? nullptr : std::strchr(preload, ':');
  if (rest == nullptr) {
    unsetenv("LD_PRELOAD");
  } else {
    setenv("LD_PRELOAD", rest + 1, 1);
  }
}

[[gnu::constructor]] void OpenPool() {
  const char* variables = std::getenv(kCtestShardsVariable);
  // A script may stand between the stand-in and CTest.
  if (variables == nullptr || std::strncmp(program_invocation_short_name, "ctest", 5) != 0) return;
  pool.variables = strdup(variables);
  pool.environment_file = std::getenv(kCtestEnvironmentVariable);
  LeaveEnvironment();
  for (; *variables != '\0'; ++variables) pool.shards += *variables == kEndOfShard ? 1 : 0;
  void* holders = mmap(nullptr, static_cast<std::size_t>(pool.shards) * sizeof(pid_t),
                       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (holders == MAP_FAILED || pool.variables == nullptr) return;
  pool.holders = static_cast<pid_t*>(holders);
  pool.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  pool.ctest = getpid();
}

[[gnu::destructor]] void SaveEnvironment() {
  if (pool.environment_file == nullptr || getpid() != pool.ctest) return;
  const int file = open(pool.environment_file, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  for (char* const* variable = environ; *variable != nullptr; ++variable)
    dprintf(file, "%s%c", *variable, '\0');
  close(file);
}

void PutProcessInVariables() {
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    // NOLINTNEXTLINE(misc-const-correctness): the digits are written.
    char* digit = std::strstr(*variable, kAnyCtestProcess);
    if (digit == nullptr) continue;
    digit += std::strlen(kAnyCtestProcess);
    for (pid_t rest = getpid(); rest > 0; rest /= 10)
      *--digit = static_cast<char>('0' + (rest % 10));
  }
}

// CTest has the first shard's variables. One that a test's ENVIRONMENT has changed is kept.
void SetVariables(int shard) {
  char* first = pool.variables;
  char* own = first;
  for (int skipped = 0; skipped < shard; ++skipped) own = std::strchr(own, kEndOfShard) + 1;
  while (shard > 0 && *first != kEndOfShard) {
    char* first_end = std::strchr(first, kEndOfVariable);
    char* own_end = std::strchr(own, kEndOfVariable);
    *first_end = *own_end = '\0';
    for (char** variable = environ; *variable != nullptr; ++variable) {
      if (std::strcmp(*variable, first) == 0) *variable = own;
    }
    first = first_end + 1;
    own = own_end + 1;
  }
}

// CTest waits for each child to start before it forks the next, so no lock is needed.
void TakeShard() {
  for (int shard = 0; shard < pool.shards; ++shard) {
    const pid_t holder = pool.holders[shard];
    if (holder != 0 && holder != getpid() && kill(holder, 0) == 0) continue;
    pool.holders[shard] = getpid();
    SetVariables(shard);
    PutProcessInVariables();
    dprintf(pool.output, "%s%d %d\n", kLaunchMark, getpid(), shard);
    return;
  }
}

}  // namespace
}  // namespace assay
// NOLINTEND(concurrency-mt-unsafe)

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int execvp(const char* file, char* const* argv) noexcept {
  if (getppid() == assay::pool.ctest) assay::TakeShard();
  return execvpe(file, argv, environ);
}
