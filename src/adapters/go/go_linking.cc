#include "adapters/go/go_linking.h"

#include <algorithm>
#include <mutex>

#include "adapters/client/child.h"
#include "adapters/client/link.h"
#include "adapters/client/trace_marks.h"
#include "adapters/go/go_sources.h"
#include "adapters/hook.h"
#include "base/crypto.h"
#include "base/text.h"
#include "base/words.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;
using GoToolWords = std::span<const std::string>;

// These lie beside the program, in a folder that go removes. The first has the digest, and then the
// key of each package that it covers by its sources. The second has a link that was put off.
Path GoDigestFile(const Path& program) { return program.native() + ".assay-digest"; }
Path GoLinkFile(const Path& program) { return program.native() + ".assay-link"; }

// Adds the linker and its flags. It fails for a flag that could name a further input.
Result<> DigestGoLinker(GoToolWords argv, Sha256& digest) {
  // The linker's start has its build id, which is a digest of the rest.
  constexpr std::size_t kStart = 1U << 16U;
  std::string start;
  static_cast<void>(ReadChunks(argv.front(), [&](std::string_view bytes) -> Result<> {
    start += bytes.substr(0, kStart - start.size());
    if (start.size() == kStart) return Invalid("that is enough");
    return {};
  }));
  if (start.empty()) return Invalid("cannot read {}", argv.front());
  digest.Add(start);
  for (std::size_t at = 5; at + 1 < argv.size(); ++at) {
    const std::string& word = argv[at];
    const std::string name = word.substr(0, word.find('='));
    if (name == "-buildid") continue;
    if (!IsAmong(name, {"-s", "-w", "-X", "-race", "-installsuffix", "-extld"}) &&
        !IsAmong(word, {"-buildmode=exe", "-buildmode=pie"}))
      return Invalid("the linker has the flag {}", word);
    digest.Add(Format("{}\n", word));
    if (IsAmong(word, {"-X", "-installsuffix"})) digest.Add(Format("{}\n", argv[++at]));
  }
  return {};
}

// Go's cache names a compiled package by its SHA-256.
Result<std::string> DigestOfGoArchive(const Path& archive) {
  constexpr std::size_t kDigits = 64;
  const std::string name = archive.filename();
  if (name.size() == kDigits + 2 && name.ends_with("-d")) return name.substr(0, kDigits);
  return Sha256::OfFile(archive);
}

// Go adds these to a program for -cover and -race, and `go list` does not name them.
bool IsGoRuntimePackage(std::string_view name, const GoSourcesMap& sources) {
  const auto runtime = sources.find("runtime");
  return runtime != sources.end() && Exists(runtime->second.folder.parent_path() / name);
}

// Returns the text of GoDigestFile, given the linker's words. Each package that the linker is to
// read counts by its sources, or else as it was compiled. The latter covers the compiler and Go's
// settings, since those went into the standard library.
Result<std::string> DigestGoProgram(GoToolWords argv, const std::string& tested,
                                    const GoSession& session) {
  constexpr std::string_view kPackage = "packagefile ";
  const GoSourcesMap sources = AwaitGoSources(session);
  if (!sources.contains(tested + ".test")) return Invalid("go list left out {}", tested);
  Sha256 digest;
  ASSAY_TRY(DigestGoLinker(argv, digest));
  digest.Add(Format("{}\n", session.command.goflags()));
  digest.Add(ASSAY_TRY(ReadFile(Path(argv[2]).parent_path() / "_testmain.go", kMaxListingBytes)));
  const std::string imports = ASSAY_TRY(ReadFile(argv[4], kMaxListingBytes));
  std::string keys;
  for (const std::string_view line : Split(imports, '\n')) {
    const std::size_t equals = line.find('=');
    if (!line.starts_with(kPackage) || equals == std::string_view::npos) {
      digest.Add(Format("{}\n", line));
      continue;
    }
    const std::string name(line.substr(kPackage.size(), equals - kPackage.size()));
    if (name == tested + ".test") continue;
    auto known = sources.end();
    if (name == tested || name == tested + "_test") known = sources.find(GoTestedKey(name));
    if (known == sources.end()) known = sources.find(name);
    if (known == sources.end() ? !IsGoRuntimePackage(name, sources) : known->second.links_c)
      return Invalid("the linker may read more for {}", name);
    const bool has_sources = known != sources.end() && !known->second.digest.empty();
    if (has_sources) keys += Format("\n{}", known->first);
    const std::string own =
        has_sources ? known->second.digest : ASSAY_TRY(DigestOfGoArchive(line.substr(equals + 1)));
    digest.Add(Format("{} {}\n", name, own));
  }
  return digest.Finish() + keys;
}

// Digests the program, and returns whether the same one has been linked before. Only then can its
// link wait, since go reports a failed link in its own way.
Result<bool> DigestAndRecall(GoToolWords argv, const std::string& tested,
                             const GoSession& session) {
  if (session.pass == GoPass::kFeed) return session.HasListed(tested);
  const std::string text = ASSAY_TRY(DigestGoProgram(argv, tested, session));
  ASSAY_TRY(WriteFile(GoDigestFile(argv[2]), text));
  client::Link link = ASSAY_TRY(client::Link::Join(session.start));
  return link.Recall(tested, {{kGoProgramFact, std::string(FirstLine(text))}});
}

// Leaves go an empty program, and the means to make the real one.
Result<> PutOffGoLink(GoToolWords argv, const Environment& environment) {
  std::error_code ignored;
  json::array words;
  for (const std::string& word : argv) words.push_back(client::PackBytes(word));
  json::object variables;
  for (const auto& [name, value] : environment) variables[name] = client::PackBytes(value);
  const json::object link{{"argv", std::move(words)},
                          {"variables", std::move(variables)},
                          {"folder", client::PackBytes(canonical(Path("."), ignored).native())}};
  ASSAY_TRY(WriteFile(GoLinkFile(argv[2]), JsonText(link)));
  return WriteFile(argv[2], "");
}

}  // namespace

bool CanDigestGoPrograms(const GoCommand& command) {
  // The first of these change what is compiled, and the rest keep the program or show its build.
  constexpr std::array kFlags = {
      "overlay",    "toolexec",   "gcflags",      "asmflags",     "compiler", "pkgdir", "msan",
      "asan",       "linkshared", "buildmode",    "fuzz",         "o",        "x",      "work",
      "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"};
  return std::ranges::all_of(
      kFlags, [&](const char* name) { return command.Value(name).value_or("").empty(); });
}

Result<int> GoToolStandIn(std::span<const std::string> argv) {
  constexpr std::string_view kEnding = ".test";
  if (argv.size() < 2) return Invalid("{} needs a tool to run", kGoToolStandIn);
  const GoToolWords tool = argv.subspan(1);
  const Environment environment = CurrentEnvironment();
  std::string tested = EnvironmentVariable("TOOLEXEC_IMPORTPATH");
  if (tool.size() > 5 && Path(tool[0]).filename() == "link" && tool[1] == "-o" &&
      tool[3] == "-importcfg" && tested.ends_with(kEnding)) {
    tested.resize(tested.size() - kEnding.size());
    const Result<GoSession> session = GoSession::Load(EnvironmentVariable(kGoSessionVariable));
    if (session && DigestAndRecall(tool, tested, *session).value_or(false)) {
      ASSAY_TRY(PutOffGoLink(tool, environment));
      return 0;
    }
  }
  const std::optional<Path> program = FindProgram(tool.front(), environment, ".");
  if (!program) return Invalid("cannot start {}: it is not on the PATH", tool.front());
  return Exec(*program, tool, environment);
}

std::string GoProgramDigest(const Path& program) {
  return std::string(FirstLine(ReadFile(GoDigestFile(program), kMaxListingBytes).value_or("")));
}

bool IsGoDigestInDoubt(const Path& program, const GoSession& session) {
  const Result<std::string> text = ReadFile(GoDigestFile(program), kMaxListingBytes);
  if (!text) return false;
  const GoSourcesMap sources = AwaitGoSources(session);
  const std::vector<std::string_view> lines = Split(*text, '\n');
  return std::any_of(lines.begin() + 1, lines.end(), [&](std::string_view key) {
    const auto known = sources.find(key);
    return known == sources.end() || HasChangedSinceDigest(known->second, session);
  });
}

Result<> LinkGoProgram(const Path& program) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const Result<std::string> text = ReadFile(GoLinkFile(program), kMaxListingBytes);
  if (!text) return {};
  const json::value link = ASSAY_TRY(ParseJson(*text));
  client::ChildSpec linker{.folder = ASSAY_TRY(client::UnpackBytes(ValueAt(link, "folder"))),
                           .marks = "ignore"};
  for (const json::value& word : ItemsAt(link, "argv"))
    linker.argv.push_back(ASSAY_TRY(client::UnpackBytes(word)));
  for (const auto& variable : ValueAt(link, "variables").as_object()) {
    linker.environment[std::string(variable.key())] =
        ASSAY_TRY(client::UnpackBytes(variable.value()));
  }
  const ProcessOutput linked = ASSAY_TRY(client::CaptureChild(std::move(linker)));
  if (!linked.status.Is(0)) {
    return Invalid("Go's linker {} for {}: {}", linked.status.Describe(),
                   program.filename().native(), Trim(LastLines(linked.errors, 10)));
  }
  RemoveTree(GoLinkFile(program));
  return {};
}

}  // namespace assay
