#include "features/reuse/rules/places.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/format.h"
#include "base/text.h"
#include "base/words.h"

namespace assay::reuse {
namespace {

// A name that starts with a slash is outside the tree. These two cannot be real paths.
constexpr std::string_view kTemporaryMark = "//TEST_TMPDIR";
constexpr std::string_view kScratchMark = "//scratch";

// Returns what follows `folder` in `path`: nothing, or a slash and more.
std::optional<std::string_view> Below(std::string_view path, std::string_view folder) {
  if (!path.starts_with(folder) || (path.size() > folder.size() && path[folder.size()] != '/'))
    return std::nullopt;
  return path.substr(folder.size());
}

struct ScratchFile {
  std::string_view kind;  // The runner names its files NUMBER-KIND.
  std::string_view rest;
};

std::optional<ScratchFile> AsScratchFile(std::string_view below) {
  const std::size_t dash = below.find_first_not_of("0123456789", 1);
  if (dash == std::string_view::npos || dash == 1 || below[dash] != '-') return std::nullopt;
  const std::size_t end = std::min(below.find('/', dash), below.size());
  return ScratchFile{.kind = below.substr(dash + 1, end - dash - 1), .rest = below.substr(end)};
}

// The scratch folder may hold the tree, or lie in it.
std::optional<std::string_view> InTree(const Places& places, std::string_view path) {
  const bool is_scratch = Below(path, places.scratch) && !Below(places.tree, places.scratch);
  return is_scratch ? std::nullopt : Below(path, places.tree);
}

bool HasCacheFolder(std::string_view path) {
  return std::ranges::any_of(Split(path, '/'), IsCacheFolder);
}

void ReplaceFolder(std::string& text, const std::string& folder, std::string_view mark) {
  for (std::size_t at = 0; (at = text.find(folder, at)) != std::string::npos; at += mark.size())
    text.replace(at, folder.size(), mark);
}

}  // namespace

bool IsCacheFolder(std::string_view name) { return IsAmong(name, {"__pycache__", ".assay"}); }

Area Places::AreaOf(std::string_view path) const {
  if (const auto below = InTree(*this, path))
    return HasCacheFolder(*below) ? Area::kUnseen : Area::kTree;
  if (const auto below = Below(path, scratch)) {
    const auto file = AsScratchFile(*below);
    const bool is_runners = file ? file->kind != "tmp"
                                 : below->starts_with("/infrastructure-failure-") ||
                                       below->starts_with("/premature-exit-");
    return is_runners || HasCacheFolder(*below) ? Area::kUnseen : Area::kTemporary;
  }
  if (Below(path, "/dev/shm")) return Area::kTemporary;
  if (Below(path, "/proc") || Below(path, "/sys") || Below(path, "/dev") || Below(scratch, path) ||
      path.contains("/__pycache__"))
    return Area::kUnseen;
  const auto holds = [&](const std::string& folder) { return Below(path, folder).has_value(); };
  return std::ranges::any_of(temporary, holds) ? Area::kTemporary : Area::kElsewhere;
}

std::string Places::NameOf(std::string_view path) const {
  if (const auto below = InTree(*this, path))
    return below->empty() ? "." : std::string(below->substr(1));
  if (const auto below = Below(path, scratch)) {
    const auto file = AsScratchFile(*below);
    return file ? Format("{}{}", kTemporaryMark, file->rest) : Format("{}{}", kScratchMark, *below);
  }
  if (!Below(path, std::string_view(tree).substr(0, tree.find('/', 1)))) return std::string(path);
  return Format("{}{}{}", path, '\0',
                std::filesystem::path(path).lexically_relative(tree).native());
}

std::vector<std::string> Places::PathsOf(std::string_view name) const {
  if (IsInTree(name)) return {name == "." ? tree : Format("{}/{}", tree, name)};
  if (const auto below = Below(name, kTemporaryMark))
    return {Format("{}{}", shard_temporary, *below)};
  if (const auto below = Below(name, kScratchMark)) return {Format("{}{}", scratch, *below)};
  const std::size_t end = name.find('\0');
  std::vector<std::string> paths = {std::string(name.substr(0, end))};
  if (end == std::string_view::npos) return paths;
  std::string moved = (std::filesystem::path(tree) / name.substr(end + 1)).lexically_normal();
  if (moved.size() > 1 && moved.ends_with('/')) moved.pop_back();
  if (moved != paths.front()) paths.push_back(std::move(moved));
  return paths;
}

std::string Places::Portable(std::string text) const {
  const bool tree_first = Below(tree, scratch).has_value();
  if (tree_first) ReplaceFolder(text, tree, "{tree}");
  ReplaceFolder(text, scratch, "{scratch}");
  if (!tree_first) ReplaceFolder(text, tree, "{tree}");
  return text;
}

bool IsInTree(std::string_view name) { return !name.starts_with('/'); }

std::string_view Shown(std::string_view name) {
  if (name.starts_with("//")) name.remove_prefix(2);
  return name.substr(0, name.find('\0'));
}

}  // namespace assay::reuse
