#include "frameworks/pytest/pytest_adapter.h"

#include <re2/re2.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "frameworks/pytest/pytest_onboarding.h"
#include "frameworks/script_line.h"

namespace assay {
namespace {

namespace json = boost::json;

constexpr std::string_view kPluginName = "assay_pytest_plugin";
constexpr std::string_view kPluginSource =
#include "frameworks/pytest/assay_pytest_plugin.py.inc"
    ;
constexpr int kTestsFailed = 1;
constexpr int kNoTestsCollected = 5;

// Parameters drawn from a set are numbered in an order that depends on this seed, so every process
// of a run needs the same one, or an id would mean another test in each. Empty if the user has one.
std::string HashSeedFor(const Shard& shard) {
  const auto users = shard.environment().find("PYTHONHASHSEED");
  if (users != shard.environment().end() && ParseInteger(users->second)) return "";
  return std::to_string(1 + (std::hash<std::string>()(shard.claim().run_id) % 99'999));
}

// One process collects once, then pulls work through the plugin.
class PytestAdapter final : public Adapter {
 public:
  explicit PytestAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (const Result<> ready = Prepare(); !ready) {
      shard_.GiveUp(Cause::kPlatform, ready.error().message);
      return;
    }
    bool plugin_not_found = false;
    const Termination end = shard_.Run(
        {.argv = KeepingPrefix(shard_.claim().suite.command, "PYTHONPATH", folder_.native() + ":")
                     .Argv(),
         .variables = Variables(),
         .on_output =
             [&](std::string_view line) {
               plugin_not_found |= line.contains(Format("No module named '{}'", kPluginName));
             },
         .on_data = [this](std::string_view line) { Hear(line); },
         .channel = line_.events()});
    if (!listed_ && (end.Clean() || plugin_not_found)) {
      shard_.GiveUp(Cause::kEnvironment,
                    "the command ended before pytest listed any tests; if it wraps pytest, it must "
                    "pass on PYTEST_PLUGINS and ASSAY_PYTEST, and may only add to PYTHONPATH");
    }
    shard_.Conclude({.failure_code = kTestsFailed,
                     .harmless_code = listed_ ? std::optional(kNoTestsCollected) : std::nullopt});
  }

  // With --pyargs an id does not lead back to its file, so the file's own path stands in.
  [[nodiscard]] std::string Reproduce(Position position) const override {
    const Unit& unit = listing_.units[position];
    const std::size_t inside = unit.id.find("::");
    std::vector<std::string> words = options_;
    words.push_back(inside == std::string::npos ? unit.file : unit.file + unit.id.substr(inside));
    std::string launcher = "pytest";
    RE2::PartialMatch(shard_.claim().suite.command.Text(),
                      R"((?s)^(.*?(?:^|[\s/])py\.?test(?:-3)?)(?:\s|$))", &launcher);
    const bool compound = launcher.find_first_of(";&|\n") != std::string::npos;
    const std::string seed = hash_seed_.empty()
                                 ? ""
                                 : Format("{}PYTHONHASHSEED={}{} ", compound ? "export " : "",
                                          hash_seed_, compound ? ";" : "");
    return Format("{}{} {}", seed, launcher, ShellJoin(words));
  }

 private:
  Result<> Prepare() {
    line_ = ASSAY_TRY(ScriptLine::Open(folder_));
    return WriteFile(folder_ / Format("{}.py", kPluginName), kPluginSource);
  }

  [[nodiscard]] Environment Variables() const {
    const auto before_users = [this](const char* name, std::string_view ours, char separator) {
      const auto users = shard_.environment().find(name);
      const bool unset = users == shard_.environment().end() || users->second.empty();
      return unset ? std::string(ours) : Format("{}{}{}", ours, separator, users->second);
    };
    const json::object settings = {{"events", (folder_ / "events").native()},
                                   {"bell", (folder_ / "bell").native()},
                                   {"reply", (folder_ / "reply").native()},
                                   {"runId", shard_.claim().run_id},
                                   {"shard", shard_.claim().shard},
                                   {"shards", shard_.claim().shards},
                                   {"splitsFiles", shard_.claim().suite.split_by == SplitBy::kTest},
                                   {"ourHashSeed", !hash_seed_.empty()}};
    Environment variables = {{"ASSAY_PYTEST", json::serialize(settings)},
                             {"PYTHONPATH", before_users("PYTHONPATH", folder_.native(), ':')},
                             {"PYTEST_PLUGINS", before_users("PYTEST_PLUGINS", kPluginName, ',')}};
    if (!hash_seed_.empty()) variables["PYTHONHASHSEED"] = hash_seed_;
    return variables;
  }

  void Hear(std::string_view line) try {
    const json::value parsed = json::parse(line);
    const json::object& event = parsed.as_object();
    const std::string kind = EventText(event, "event");
    if (kind == "start") {
      shard_.Begin(PositionOf(event));
    } else if (kind == "result") {
      OnResult(event);
    } else if (kind == "ask") {
      Answer();
    } else if (kind == "flush") {
      shard_.Flush();
      Reply({});
    } else if (kind == "error") {
      shard_.AddError(
          {.message = EventText(event, "message"), .output = EventText(event, "output")});
    } else if (kind == "note") {
      shard_.Note(EventText(event, "text"));
    } else if (kind == "refuse") {
      shard_.GiveUp(Cause::kEnvironment, EventText(event, "text"));
    } else {
      OnListing(kind, event);
    }
  } catch (const std::exception& error) {
    shard_.GiveUp(Cause::kPlatform, Format("cannot read what pytest sent: {}", error.what()));
  }

  void OnListing(std::string_view kind, const json::object& event) {
    if (listed_) {
      shard_.GiveUp(Cause::kEnvironment,
                    "the command starts pytest twice; make each start a suite");
    } else if (kind == "unit") {
      listing_.units.push_back({.id = EventText(event, "id"),
                                .file = EventText(event, "file"),
                                .bonds = EventTexts(event, "bonds")});
    } else {
      listed_ = true;
      options_ = EventTexts(event, "options");
      std::erase(options_, "--pyargs");
      listing_.stop_after_failures = event.at("maxFailures").to_number<int>();
      shard_.List(listing_);
    }
  }

  [[nodiscard]] Position PositionOf(const json::object& event) const {
    const auto position = event.at("position").to_number<Position>();
    if (position >= listing_.units.size()) throw std::out_of_range("no such test");
    return position;
  }

  void OnResult(const json::object& event) {
    const json::value* seconds = event.if_contains("seconds");
    const Position position = PositionOf(event);
    shard_.Observe(
        position,
        {.outcome = FromName<Outcome>(EventText(event, "outcome")).value_or(Outcome::kFailed),
         .reran = EventFlag(event, "reran"),
         .duration = FromSeconds(seconds == nullptr ? 0 : seconds->to_number<double>()),
         .message = EventText(event, "message"),
         .output = EventText(event, "output"),
         .kind = EventText(event, "kind"),
         .statement = EventText(event, "statement")});
    shard_.Complete(position);
  }

  void Answer() {
    json::array tasks;
    for (const Task& task : shard_.NextWork())
      tasks.push_back(json::array{task.position, task.replay});
    Reply({{"tasks", std::move(tasks)}, {"failFast", shard_.fail_fast()}});
  }

  void Reply(const json::object& reply) {
    const Result<> sent = line_.Reply(json::serialize(reply));
    if (!sent) shard_.GiveUp(Cause::kPlatform, sent.error().message);
  }

  Shard& shard_;
  Path folder_ = shard_.NewFile("pytest");
  std::string hash_seed_ = HashSeedFor(shard_);
  ScriptLine line_;
  Listing listing_{.framework = "pytest", .dispatch = Dispatch::kPull};
  bool listed_ = false;
  std::vector<std::string> options_;
};

std::optional<std::size_t> FindIn(const Command& command, const Environment& /*environment*/) {
  return FindWord(command, {"pytest", "py.test", "pytest-3", "-mpytest"});
}

}  // namespace

Framework Pytest() {
  return {.name = "pytest",
          .find_in = FindIn,
          .make = MakeAdapter<PytestAdapter>,
          .draft = DraftPytest,
          .find_retries = FindPytestRetries};
}

}  // namespace assay
