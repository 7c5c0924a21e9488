#include "features/reuse/rules/jars.h"

#include <ranges>

#include "features/reuse/rules/places.h"

namespace assay::reuse {
namespace {

// The marks and the fixed sizes of a zip archive's records.
constexpr std::string_view kZipEnd = "PK\5\6";
constexpr std::string_view kZipListed = "PK\1\2";
constexpr std::string_view kZipLocal = "PK\3\4";
constexpr std::size_t kZipEndBytes = 22;
constexpr std::size_t kZipListedBytes = 46;
constexpr std::size_t kZipLocalBytes = 30;

std::size_t ZipNumber(std::string_view zip, std::size_t at, std::size_t bytes) {
  std::size_t value = 0;
  for (const char byte : zip.substr(at, bytes) | std::views::reverse)
    value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

bool HasZipRecord(std::string_view zip, std::size_t at, std::string_view mark, std::size_t bytes) {
  return at < zip.size() && zip.size() - at >= bytes && zip.substr(at).starts_with(mark);
}

}  // namespace

bool IsBuiltJar(std::string_view name) { return IsInTree(name) && name.ends_with(".jar"); }

std::string WithoutEntryTimes(std::string zip) {
  const std::size_t end = zip.rfind(kZipEnd);
  if (!HasZipRecord(zip, end, kZipEnd, kZipEndBytes)) return zip;
  for (std::size_t at = ZipNumber(zip, end + 16, 4);
       HasZipRecord(zip, at, kZipListed, kZipListedBytes);) {
    const std::size_t local = ZipNumber(zip, at + 42, 4);
    if (HasZipRecord(zip, local, kZipLocal, kZipLocalBytes)) zip.replace(local + 10, 4, 4, '\0');
    zip.replace(at + 12, 4, 4, '\0');
    at += kZipListedBytes + ZipNumber(zip, at + 28, 2) + ZipNumber(zip, at + 30, 2) +
          ZipNumber(zip, at + 32, 2);
  }
  return zip;
}

}  // namespace assay::reuse
