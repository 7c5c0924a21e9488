#include "runner/trace/tracee.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>

#include "base/files.h"
#include "base/text.h"

namespace assay::trace {
namespace {

// A read must not cross into a page that may not be mapped.
constexpr std::size_t kPageBytes = 4096;

bool Copy(pid_t thread, std::uint64_t address, void* into, std::size_t size) {
  const iovec local{.iov_base = into, .iov_len = size};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the other process's.
  const iovec remote{.iov_base = reinterpret_cast<void*>(address), .iov_len = size};
  errno = EFAULT;
  if (std::cmp_equal(process_vm_readv(thread, &local, 1, &remote, 1, 0), size)) return true;
  if (errno != EPERM && errno != ENOSYS) return false;
  // The default seccomp profile of containerd 1.6 forbids that call, and allows this slower way.
  const FileDescriptor memory(open(Format("/proc/{}/mem", thread).c_str(), O_RDONLY | O_CLOEXEC));
  if (memory.get() < 0) return false;
  const ssize_t copied = pread(memory.get(), into, size, static_cast<off_t>(address));
  errno = EFAULT;
  return std::cmp_equal(copied, size);
}

}  // namespace

std::optional<std::string> ReadBytes(pid_t thread, std::uint64_t address, std::size_t size) {
  std::string bytes(size, '\0');
  if (!Copy(thread, address, bytes.data(), size)) return std::nullopt;
  return bytes;
}

std::optional<std::string> ReadText(pid_t thread, std::uint64_t address) {
  std::array<char, kPageBytes> page;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::string text;
  // Most paths are short, so the first read is too.
  for (std::size_t most = 256; text.size() < kMaxTraceeText; most = kPageBytes) {
    const std::size_t size = std::min(most, kPageBytes - (address % kPageBytes));
    if (!Copy(thread, address, page.data(), size)) return std::nullopt;
    const std::size_t length = strnlen(page.data(), size);
    text.append(page.data(), length);
    if (length < size) return text;
    address += size;
  }
  errno = E2BIG;
  return std::nullopt;
}

std::optional<std::vector<std::string>> ReadTexts(pid_t thread, std::uint64_t address) {
  std::vector<std::string> texts;
  for (std::uint64_t pointer = 0; address != 0; address += sizeof pointer) {
    if (!Copy(thread, address, &pointer, sizeof pointer)) return std::nullopt;
    if (pointer == 0) break;
    std::optional<std::string> text = ReadText(thread, pointer);
    if (!text) return std::nullopt;
    texts.push_back(std::move(*text));
  }
  return texts;
}

std::string ReadProcLink(pid_t thread, std::string_view name) {
  std::array<char, PATH_MAX> target;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t size =
      readlink(Format("/proc/{}/{}", thread, name).c_str(), target.data(), target.size());
  return size < 0 ? "" : std::string(target.data(), size);
}

std::optional<pid_t> ProcessOfThread(pid_t thread) {
  constexpr std::string_view kLabel = "\nTgid:";
  const std::string status = ReadFile(Format("/proc/{}/status", thread), 1U << 20U).value_or("");
  const std::size_t at = status.find(kLabel);
  if (at == std::string::npos) return std::nullopt;
  return ParseInteger(Trim(FirstLine(std::string_view(status).substr(at + kLabel.size()))));
}

}  // namespace assay::trace
