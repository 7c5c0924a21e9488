#include "adapters/go/go_sources.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <set>

#include "adapters/client/child.h"
#include "base/crypto.h"
#include "base/text.h"
#include "base/words.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

constexpr std::size_t kAnyGoSize = std::numeric_limits<std::size_t>::max();

// The thread holds a lock on this file, which is made just before it starts.
Path GoSourcesLock(const GoSession& session) { return session.folder / "sources.lock"; }
Path GoSourcesFile(const GoSession& session) { return session.folder / "sources.json"; }

std::vector<std::string> GoNamesAt(const json::value& object, std::string_view key) {
  std::vector<std::string> names;
  for (const json::value& name : ItemsAt(object, key)) {
    if (name.is_string()) names.emplace_back(name.get_string());
  }
  return names;
}

// Whether assembly includes only the headers that Go provides.
bool IncludesOnlyGoHeaders(std::string_view assembly) {
  static const RE2 kInclude(R"(#\s*include\s*(\S*))", RE2::Latin1);
  re2::StringPiece rest(assembly.data(), assembly.size());
  for (std::string name; RE2::FindAndConsume(&rest, kInclude, &name);) {
    if (!IsAmong(name, {R"("textflag.h")", R"("funcdata.h")", R"("go_asm.h")"})) return false;
  }
  return true;
}

// Digests one package of `go list`, and leaves the digest empty where that is not all there is.
void DigestGoPackage(const json::value& listed, const Path& suite_folder, GoSources& sources) {
  const json::value& module = ValueAt(listed, "Module");
  Sha256 digest;
  // A program can ask for the folder that a package was compiled in.
  digest.Add(Format("{}\ngo {}\n", sources.folder.lexically_relative(suite_folder).native(),
                    TextAt(module, "GoVersion")));
  for (const std::string_view kind : {"GoFiles", "SFiles", "HFiles", "EmbedFiles"}) {
    for (std::string& name : GoNamesAt(listed, kind)) {
      Result<std::string> text = ReadFile(sources.folder / name, kAnyGoSize);
      if (!text || (IsAmong(kind, {"SFiles", "HFiles"}) && !IncludesOnlyGoHeaders(*text))) return;
      if (kind == "GoFiles") text = WithoutGoRemarks(*text);
      digest.Add(Format("{} {} {}\n", kind, name, text->size()));
      digest.Add(*text);
      sources.files.push_back(std::move(name));
    }
  }
  sources.digest = digest.Finish();
}

GoSources SourcesOfListed(const json::value& listed, const Path& suite_folder) {
  GoSources sources{.folder = TextAt(listed, "Dir")};
  if (FlagAt(listed, "Goroot")) return sources;
  sources.links_c =
      !ValueAt(listed, "Error").is_null() ||
      std::ranges::any_of(std::array{"CgoFiles", "SwigFiles", "SwigCXXFiles", "SysoFiles"},
                          [&](const char* kind) { return !ItemsAt(listed, kind).empty(); });
  // A downloaded module has the same path for every checkout. A package outside any module has its
  // folder's absolute path in coverage profiles.
  const bool is_downloaded = sources.folder.native().contains("@v");
  const bool is_in_module = ValueAt(listed, "Module").is_object() &&
                            !TextAt(listed, "ImportPath").starts_with("command-line-arguments");
  if (!sources.links_c && !is_downloaded && is_in_module)
    DigestGoPackage(listed, suite_folder, sources);
  return sources;
}

// `go list` prints one object after another, each with its closing brace on a line of its own.
Result<json::object> DigestGoListing(std::string_view printed, const Path& suite_folder) {
  constexpr std::string_view kEnd = "\n}\n";
  json::object all;
  for (std::size_t end = 0; (end = printed.find(kEnd)) != std::string_view::npos;) {
    const json::value listed = ASSAY_TRY(ParseJson(printed.substr(0, end + kEnd.size())));
    printed.remove_prefix(end + kEnd.size());
    std::string key = TextAt(listed, "ImportPath");
    key.resize(std::min(key.find(" ["), key.size()));
    const std::string tested = TextAt(listed, "ForTest");
    if (!tested.empty() && (key == tested || key == tested + "_test")) key = GoTestedKey(key);
    if (all.contains(key)) continue;
    const GoSources sources = SourcesOfListed(listed, suite_folder);
    all[key] = {{"digest", sources.digest},
                {"linksC", sources.links_c},
                {"folder", sources.folder.native()},
                {"files", ArrayOf(sources.files)}};
  }
  return all;
}

Result<> SaveGoSources(const Path& go, const GoSession& session, const Environment& environment) {
  std::vector<std::string> argv = {"go", "list"};
  // A go that was called by its full path has changed its folder already.
  if (const auto folder = session.command.Value("C"); folder && session.intercepted)
    argv.push_back("-C=" + *folder);
  for (const char* name : {"tags", "mod", "modfile", "modcacherw", "race"}) {
    if (const auto value = session.command.Value(name))
      argv.push_back(Format("-{}={}", name, *value));
  }
  argv.insert(argv.end(), {"-e", "-deps", "-test",
                           "-json=ImportPath,ForTest,Dir,Goroot,Module,Error,GoFiles,SFiles,HFiles,"
                           "EmbedFiles,CgoFiles,SwigFiles,SwigCXXFiles,SysoFiles"});
  std::ranges::copy(session.command.packages(), std::back_inserter(argv));
  const ProcessOutput listing = ASSAY_TRY(
      client::CaptureChild({.argv = std::move(argv), .program = go, .environment = environment}));
  if (!listing.status.Is(0)) return Invalid("go list {}", listing.status.Describe());
  std::error_code ignored;
  return WriteFile(GoSourcesFile(session),
                   JsonText(ASSAY_TRY(DigestGoListing(
                       listing.output, weakly_canonical(session.start.folder, ignored)))));
}

// When the file or its name last changed. Unlike its time of modification, no tool can set this.
std::optional<std::pair<std::int64_t, std::int64_t>> GoChangeTime(const Path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return std::nullopt;
  return std::pair(facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

// Returns the place after the string, the character or the comment that starts at `at`.
std::size_t EndOfGoToken(std::string_view source, std::size_t at) {
  const auto after = [&](std::string_view end, std::size_t from) {
    return std::min(source.find(end, from), source.size() - end.size()) + end.size();
  };
  const std::string_view opening = source.substr(at, 2);
  if (opening == "//") return std::min(source.find('\n', at), source.size());
  if (opening == "/*") return after("*/", at + 2);
  if (opening.front() == '/') return at + 1;
  if (opening.front() == '`') return after("`", at + 1);
  for (++at; at < source.size() && source[at] != opening.front(); ++at)
    at += source[at] == '\\' ? 1 : 0;
  return std::min(at + 1, source.size());
}

}  // namespace

std::string GoTestedKey(std::string_view import_path) { return Format("{} tested", import_path); }

Result<std::jthread> StartDigestingGoSources(const Path& go, const GoSession& session,
                                             const Environment& environment) {
  FileDescriptor lock = ASSAY_TRY(OpenFile(GoSourcesLock(session), O_RDWR | O_CREAT));
  if (flock(lock.get(), LOCK_EX) != 0) return SystemError("lock a file");
  return std::jthread([go, session, environment, lock = std::move(lock)] {
    // Without the sources, each program is linked and stands for itself.
    static_cast<void>(SaveGoSources(go, session, environment));
    flock(lock.get(), LOCK_UN);
  });
}

GoSourcesMap AwaitGoSources(const GoSession& session) {
  const Result<FileDescriptor> lock = OpenFile(GoSourcesLock(session), O_RDONLY);
  if (!lock || TEMP_FAILURE_RETRY(flock(lock->get(), LOCK_SH)) != 0) return {};
  const auto saved = ParseJson(ReadFile(GoSourcesFile(session), kAnyGoSize).value_or(""));
  GoSourcesMap all;
  if (!saved || !saved->is_object()) return all;
  for (const auto& package : saved->get_object()) {
    all[std::string(package.key())] = {.digest = TextAt(package.value(), "digest"),
                                       .links_c = FlagAt(package.value(), "linksC"),
                                       .folder = TextAt(package.value(), "folder"),
                                       .files = GoNamesAt(package.value(), "files")};
  }
  return all;
}

bool HasChangedSinceDigest(const GoSources& sources, const GoSession& session) {
  const auto started = GoChangeTime(GoSourcesLock(session));
  const auto has_changed = [&](const Path& path) {
    const auto changed = GoChangeTime(path);
    return !started || !changed || *changed >= *started;
  };
  std::set<Path> paths;
  for (const Path name : sources.files) {
    paths.insert(sources.folder / name);
    if (name.has_parent_path()) paths.insert(sources.folder / name.parent_path());
  }
  // Tests and reports leave other files in a package's folder.
  std::error_code ignored;
  if (has_changed(sources.folder)) {
    for (const auto& entry : std::filesystem::directory_iterator(sources.folder, ignored)) {
      if (IsAmong(entry.path().extension().native(), {".go", ".s"})) paths.insert(entry.path());
    }
  }
  return std::ranges::any_of(paths, has_changed);
}

std::string WithoutGoRemarks(std::string_view source) {
  std::string kept;
  kept.reserve(source.size());
  std::size_t meaningful = 0;
  for (std::size_t at = 0; at < source.size();) {
    const char first = source[at];
    const bool opens = first == '/' || first == '"' || first == '\'' || first == '`';
    const std::string_view token = source.substr(at, opens ? EndOfGoToken(source, at) - at : 1);
    at += token.size();
    // A directive has no blank after its slashes.
    if (opens && (token == "//" || token.starts_with("// "))) {
      kept += "//";
      continue;
    }
    kept += token;
    if (first != '\n') meaningful = kept.size();
  }
  kept.resize(meaningful);
  return kept;
}

}  // namespace assay
