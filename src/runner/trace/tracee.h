#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Reads the state of a thread that waits in a system call.
namespace assay::trace {

inline constexpr std::size_t kMaxTraceeText = 1U << 20U;

// Each of these is empty if the memory cannot be read. Then errno is EFAULT if the address is bad.
std::optional<std::string> ReadBytes(pid_t thread, std::uint64_t address, std::size_t size);
std::optional<std::string> ReadText(pid_t thread, std::uint64_t address);
// Of an array that ends with a null pointer.
std::optional<std::vector<std::string>> ReadTexts(pid_t thread, std::uint64_t address);

// Returns what a link in /proc/THREAD points to, such as "cwd" or "fd/3", or nothing.
std::string ReadProcLink(pid_t thread, std::string_view name);
// Returns the id of the thread's process.
std::optional<pid_t> ProcessOfThread(pid_t thread);

}  // namespace assay::trace
