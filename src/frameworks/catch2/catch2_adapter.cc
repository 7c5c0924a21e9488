#include "frameworks/catch2/catch2_adapter.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/text.h"
#include "frameworks/catch2/catch2_command.h"
#include "frameworks/catch2/catch2_spec.h"
#include "frameworks/catch2/catch2_transcript.h"
#include "frameworks/cmake_project.h"
#include "frameworks/native_program.h"

namespace assay {
namespace {

std::vector<std::size_t> FindCatch2Programs(std::span<const std::string> words,
                                            const Environment& environment) {
  return FindProgramsHolding(words, environment,
                             {"A Catch2 test executable", "A Catch test executable", "libCatch2"});
}

std::optional<std::size_t> FindCatch2(const Command& command, const Environment& environment) {
  const std::vector<std::size_t> programs =
      FindCatch2Programs(command.shell.empty() ? command.words : command.RoughWords(), environment);
  if (programs.empty()) return std::nullopt;
  return programs.front();
}

class Catch2Adapter final : public Adapter {
 public:
  explicit Catch2Adapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    const Command& typed = shard_.claim().suite.command;
    const std::vector<std::string> words = PlainWordsOf(typed);
    const std::vector<std::size_t> programs = FindCatch2Programs(words, shard_.environment());
    const auto is_another = [&](std::size_t at) { return words[at] != words[programs.back()]; };
    const auto is_started = [&](std::size_t at) {
      return at != programs.back() &&
             (at == 0 || words[at - 1].find_first_of(";&|(\n=") != std::string::npos);
    };
    if (std::ranges::any_of(programs, is_another) || std::ranges::any_of(programs, is_started)) {
      shard_.GiveUp(Cause::kEnvironment,
                    "the command runs more than one Catch2 program, or one twice; make each a "
                    "suite, or use CTest");
      return;
    }
    command_ =
        ReadCatch2Command(typed, programs.empty() ? std::nullopt : std::optional(programs.back()));
    if (!List()) return;
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    return Format("{} {}", command_.running.Text(),
                  ShellQuote(Catch2Spec(listing_.units, position)));
  }

 private:
  void AddUnit(std::string_view name, const std::string& file, std::string_view line) {
    keys_.push_back(Catch2Key(name, file, line));
    // CMake gives the compiler whole paths, which differ between checkouts.
    const Path relative = Path(file).lexically_relative(folder_);
    listing_.units.push_back({.id = std::string(Trim(name)),
                              .file = IsInside(file, folder_) ? relative.native() : file});
  }

  // Version 3 lists as XML. Version 2 takes the same options, and leaves the file empty.
  bool List() {
    std::error_code ignored;
    folder_ = std::filesystem::current_path(ignored);
    std::map<std::string, std::string> parts;
    Catch2Xml xml([](const Catch2Xml::Element& /*element*/) {},
                  [&](const Catch2Xml::Element& element) {
                    parts[element.name] = element.text;
                    if (element.name == "TestCase")
                      AddUnit(parts["Name"], std::string(Trim(parts["File"])), Trim(parts["Line"]));
                  });
    const Path file = shard_.NewFile("listing.xml");
    const Termination end =
        shard_.Run({.argv = command_.listing.Argv({"--list-tests", "--order", "decl", "--reporter",
                                                   "xml", "--out", file.native()}),
                    .on_data = [](std::string_view /*line*/) {}});
    const std::string text = ReadFile(file, kMaxListingRequestBytes).value_or("");
    for (const std::string_view line : Split(text, '\n')) xml.Hear(line);

    const bool is_version_2 = text.empty() && !end.Disturbed();
    if (!(is_version_2 ? ListVersion2() : shard_.Conclude({}))) return false;
    if (!is_version_2 && !xml.complete()) {
      shard_.GiveUp(Cause::kEnvironment, "Catch2's list of tests is broken or cut short");
      return false;
    }
    std::map<std::string, int> copies;
    for (const Unit& unit : listing_.units) ++copies[Catch2Spelling(unit.id)];
    for (Unit& unit : listing_.units) {
      if (copies[Catch2Spelling(unit.id)] > 1) unit.bonds = {Catch2Spelling(unit.id)};
    }
    listing_.stop_after_failures = command_.abort_after;
    shard_.List(listing_);
    return true;
  }

  // It exits with the number of tests, which shows whether all of them were understood.
  bool ListVersion2() {
    static const RE2 kListed(R"re((?:"(#.*)"|(.*))\t@(.*):(\d+))re", RE2::Latin1);
    const auto hear = [&](std::string_view text) {
      std::string quoted;
      std::string name;
      std::string file;
      std::string line;
      if (RE2::FullMatch(std::string(text), kListed, &quoted, &name, &file, &line))
        AddUnit(quoted + name, file, line);
    };
    const Termination end =
        shard_.Run({.argv = command_.listing.Argv(
                        {"--list-test-names-only", "--order", "decl", "--verbosity", "high"}),
                    .on_data = hear});
    // Older versions let the number wrap round.
    const std::size_t tests = listing_.units.size();
    const std::size_t code = end.status.Is(255) ? std::min<std::size_t>(tests, 255) : tests % 256;
    return shard_.Conclude({.harmless_code = static_cast<int>(code)});
  }

  // A spec runs all tests of a spelling, so all of them must be expected, in order.
  [[nodiscard]] std::vector<Position> WithNamesakes(const std::vector<Task>& tasks) const {
    std::set<Position> positions;
    std::set<std::vector<std::string>> shared;
    for (const Task& task : tasks) {
      positions.insert(task.position);
      if (const auto& bonds = listing_.units[task.position].bonds; !bonds.empty())
        shared.insert(bonds);
    }
    for (Position position = 0; !shared.empty() && position < keys_.size(); ++position) {
      if (shared.contains(listing_.units[position].bonds)) positions.insert(position);
    }
    return {positions.begin(), positions.end()};
  }

  // Catch2 holds each name against every test, so the whole suite is not asked for by name.
  Result<std::vector<std::string>> ArgvFor(std::span<const Position> positions,
                                           const Path& report) {
    ASSAY_TRY(MakeNamedPipe(report));
    std::vector<std::string> options = {"--reporter",  "xml", "--out",   report.native(),
                                        "--durations", "yes", "--order", command_.order};
    if (shard_.fail_fast()) options.emplace_back("--abort");
    if (positions.size() == keys_.size()) return command_.listing.Argv(options);

    std::string specs;
    for (const Position position : positions) specs += Catch2Spec(listing_.units, position) + "\n";
    const Path file = shard_.NewFile("specs");
    ASSAY_TRY(WriteFile(file, specs));
    options.insert(options.end(), {"--input-file", file.native()});
    return command_.running.Argv(options);
  }

  void RunBatch(const std::vector<Task>& tasks) {
    const std::vector<Position> positions = WithNamesakes(tasks);
    const Path report = shard_.NewFile("report");
    const auto argv = ArgvFor(positions, report);
    if (!argv) {
      shard_.GiveUp(Cause::kPlatform, argv.error().message);
      return;
    }
    Catch2Transcript transcript(shard_, keys_, positions);
    std::optional<std::string> sanitizer;
    const Termination end =
        shard_.Run({.argv = *argv,
                    .on_output =
                        [&](std::string_view line) {
                          if (IsFatalSanitizerReport(line)) sanitizer = line;
                        },
                    .on_data = [&](std::string_view line) { transcript.Hear(line); },
                    .channel = report});
    transcript.Finish(end, sanitizer);
  }

  Shard& shard_;
  Catch2Command command_;
  Path folder_;
  Listing listing_{.framework = "catch2", .dispatch = Dispatch::kBatch};
  std::vector<std::string> keys_;
};

}  // namespace

Framework Catch2() {
  return {.name = "catch2",
          .find_in = FindCatch2,
          .make = MakeAdapter<Catch2Adapter>,
          .draft = [](const Repository& repository) {
            return DraftCmakePrograms(repository, "Catch2");
          }};
}

}  // namespace assay
