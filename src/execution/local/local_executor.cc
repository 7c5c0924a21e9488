#include "execution/local/local_executor.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/cgroup.h"
#include "base/text.h"
#include "model/protocol.h"

namespace assay {
namespace {

Resources MachineCapacity() {
  cpu_set_t allowed;
  const std::int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                 ? CPU_COUNT(&allowed)
                                 : sysconf(_SC_NPROCESSORS_ONLN);
  const std::int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // A container with part of a core still runs one shard, slowly.
  return {.milli_cpu =
              std::clamp<std::int64_t>(CgroupMilliCpu().value_or(cores * 1000), 1000, cores * 1000),
          .memory_bytes = std::min(memory, CgroupMemoryBytes().value_or(memory))};
}

std::string HostName() {
  utsname machine{};
  uname(&machine);
  return static_cast<const char*>(machine.nodename);
}

}  // namespace

Result<Path> LocalExecutor::FindRunner() {
  std::error_code ignored;
  const Path beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  if (Exists(beside / "assay-runner")) return beside / "assay-runner";
  const Path here = std::filesystem::current_path(ignored);
  if (const auto found = FindProgram("assay-runner", CurrentEnvironment(), here)) return *found;
  return Fail(ErrorCode::kNotFound, "assay-runner is neither in {} nor on the PATH",
              beside.string());
}

LocalExecutor::LocalExecutor(Path runner, std::string platform_url)
    : runner_(std::move(runner)),
      platform_url_(std::move(platform_url)),
      capacity_(MachineCapacity()) {
  AdoptOrphans();
}

LocalExecutor::~LocalExecutor() {
  KillDescendants();
  ReapChildren();
  for (const auto& [pid, runner] : runners_) RemoveTree(runner.scratch);
}

Result<std::string> LocalExecutor::Start(const Run& run, const std::string& lease_token) {
  std::error_code error;
  Path temporary = std::filesystem::temp_directory_path(error);
  if (error) temporary = "/tmp";
  const Path scratch = std::filesystem::absolute(temporary, error) / ("assay-" + RandomHex(6));

  ProcessSpec spec{.argv = {runner_},
                   .environment = CurrentEnvironment(),
                   .folder = run.folder,
                   .stderr_fd = STDERR_FILENO,
                   .signal_when_orphaned = SIGTERM};
  spec.environment[kRunnerUrlVariable] = platform_url_;
  spec.environment[kRunnerTokenVariable] = lease_token;
  spec.environment[kRunnerScratchVariable] = scratch;
  const pid_t pid = ASSAY_TRY(Spawn(spec));
  runners_[pid] = {.lease_token = lease_token, .scratch = scratch};
  return HostName();
}

void LocalExecutor::Signal(const std::string& lease_token, int signal) {
  for (const auto& [pid, runner] : runners_) {
    if (runner.lease_token == lease_token) kill(pid, signal);
  }
}

void LocalExecutor::Stop(const std::string& lease_token) { Signal(lease_token, SIGTERM); }

void LocalExecutor::Kill(const std::string& lease_token) { Signal(lease_token, SIGKILL); }

void LocalExecutor::KillAll() {
  for (const auto& [pid, runner] : runners_) kill(pid, SIGKILL);
}

std::vector<RunnerExit> LocalExecutor::Poll() {
  std::vector<RunnerExit> exits;
  std::vector<Path> abandoned;
  for (const auto& [pid, status] : ReapChildren()) {
    const auto runner = runners_.extract(pid);
    if (!runner) continue;
    exits.push_back({.lease_token = runner.mapped().lease_token, .description = status.Describe()});
    if (!status.Is(0)) abandoned.push_back(runner.mapped().scratch);
  }
  if (abandoned.empty()) return exits;

  std::set<pid_t> live;
  for (const auto& [pid, runner] : runners_) live.insert(pid);
  KillDescendants(live);
  std::ranges::for_each(abandoned, RemoveTree);
  return exits;
}

}  // namespace assay
