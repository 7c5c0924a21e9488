#include "runner/reuse/program_image.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/crypto.h"
#include "base/text.h"
#include "base/words.h"

namespace assay::reuse {
namespace {

constexpr std::uint64_t kPieceBytes = 1U << 18U;

template <typename T>
Result<std::vector<T>> ReadItems(const FileDescriptor& file, std::uint64_t at, std::size_t count) {
  std::vector<T> items(count);
  const auto size = static_cast<ssize_t>(count * sizeof(T));
  if (pread(file.get(), items.data(), size, static_cast<off_t>(at)) != size)
    return Invalid("it is cut short");
  return items;
}

Result<> AddRange(const FileDescriptor& file, std::uint64_t at, std::uint64_t end, Sha256& digest) {
  for (; at < end; at += kPieceBytes) {
    const auto piece = ASSAY_TRY(ReadItems<char>(file, at, std::min(end - at, kPieceBytes)));
    digest.Add({piece.data(), piece.size()});
  }
  return {};
}

// Fails unless it is a 64-bit ELF program with debugging information.
Result<std::string> DigestOfElf(const FileDescriptor& file) {
  const Elf64_Ehdr header = ASSAY_TRY(ReadItems<Elf64_Ehdr>(file, 0, 1)).front();
  if (std::memcmp(&header, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_shstrndx >= header.e_shnum)
    return Invalid("it is no such program");
  const auto sections = ASSAY_TRY(ReadItems<Elf64_Shdr>(file, header.e_shoff, header.e_shnum));
  const Elf64_Shdr& table = sections[header.e_shstrndx];
  auto names =
      ASSAY_TRY(ReadItems<char>(file, table.sh_offset, std::min(table.sh_size, kPieceBytes)));
  names.push_back('\0');
  const auto name_of = [&](const Elf64_Shdr& section) -> std::string_view {
    return &names[std::min<std::size_t>(section.sh_name, names.size() - 1)];
  };
  if (std::ranges::count(sections, ".debug_info", name_of) == 0) return Invalid("it has none");

  std::uint64_t loaded = header.e_phoff + (header.e_phnum * sizeof(Elf64_Phdr));
  for (const Elf64_Phdr& segment :
       ASSAY_TRY(ReadItems<Elf64_Phdr>(file, header.e_phoff, header.e_phnum)))
    loaded = std::max(loaded, segment.p_offset + segment.p_filesz);
  // All that is loaded counts, but for the place of the sections' table and the build id, which
  // follow from the rest.
  Sha256 digest;
  ASSAY_TRY(AddRange(file, 0, offsetof(Elf64_Ehdr, e_shoff), digest));
  std::uint64_t at = offsetof(Elf64_Ehdr, e_flags);
  const auto id = std::ranges::find(sections, ".note.gnu.build-id", name_of);
  if (id != sections.end() && id->sh_type == SHT_NOTE && id->sh_offset >= at) {
    ASSAY_TRY(AddRange(file, at, id->sh_offset, digest));
    at = id->sh_offset + id->sh_size;
  }
  ASSAY_TRY(AddRange(file, at, loaded, digest));
  for (const Elf64_Shdr& section : sections) {
    if ((section.sh_flags & SHF_ALLOC) != 0 || section.sh_type == SHT_NOBITS ||
        IsAmong(name_of(section), {".debug_info", ".debug_str"}))
      continue;
    digest.Add(Format("{} {}\n", name_of(section), section.sh_size));
    ASSAY_TRY(AddRange(file, section.sh_offset, section.sh_offset + section.sh_size, digest));
  }
  return digest.Finish();
}

}  // namespace

Result<std::string> DigestOfProgram(const std::string& path) {
  const Result<std::string> digest = DigestOfElf(ASSAY_TRY(OpenFile(path, O_RDONLY)));
  return digest ? digest : Sha256::OfFile(path);
}

}  // namespace assay::reuse
