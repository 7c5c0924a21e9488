// The part of CommandSession that reads what adapters say of reuse, and reports the reused units.

#include <algorithm>

#include "base/text.h"
#include "runner/command/command_session.h"
#include "runner/trace/tracee.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

std::map<std::string, std::string> TextsByName(const json::value& object, std::string_view key) {
  std::map<std::string, std::string> texts;
  const json::object* members = ValueAt(object, key).if_object();
  for (const auto& member : members == nullptr ? json::object() : *members) {
    const json::value& value = member.value();
    texts[member.key()] = value.is_string() ? std::string(value.get_string()) : JsonText(value);
  }
  return texts;
}

reuse::ListingOptions ListingOptionsIn(const json::value& said, const reuse::Places& places) {
  reuse::ListingOptions options{.never = TextAt(said, "never"),
                                .whole = FlagAt(said, "whole"),
                                .standalone = FlagAt(said, "standalone"),
                                .facts = TextsByName(said, "facts"),
                                .programs = TextsByName(said, "programs")};
  for (std::string& text : TextsAt(said, "definitions"))
    options.definitions.push_back(places.Portable(std::move(text)));
  for (const json::value& answer : ItemsAt(said, "reached")) {
    reuse::Reached& reached = options.reached.emplace_back(
        reuse::Reached{.all = answer.is_object() ? TextAt(answer, "all") : "a source changed"});
    for (auto& [symbol, reason] : TextsByName(answer, "symbols"))
      reached.symbols[ToValidUtf8(symbol)] = std::move(reason);
    for (auto& [path, reason] : TextsByName(answer, "sources"))
      reached.sources[places.NameOf(path)] = std::move(reason);
  }
  return options;
}

}  // namespace

void CommandSession::BeginReuse(const Message& message, OpenStart& start) {
  if (reuse_ == nullptr) return;
  std::optional<reuse::Execution> execution = reuse_->ExecutionOf(message.peer);
  // The trace does not show what flows through a pipe.
  if (!execution || trace::ReadProcLink(message.peer, "fd/0").starts_with("pipe:")) {
    attempt_.reporter.Note(Format(
        "nothing is reused, since {} {}", start.framework,
        execution ? "gets its input from a pipe" : "runs in a process that cannot be traced"));
    return;
  }
  for (const auto& change : hooks_.Removal(ObjectOf(execution->variables))) {
    execution->variables.erase(change.key());
    if (change.value().is_string())
      execution->variables[change.key()] = change.value().get_string();
  }
  // A stand-in has another path in each run, and so has a hook that a script passes as an option.
  const auto name_stand_in = [root = hooks_.root().native() + '/'](std::string& word) {
    for (std::size_t at = 0; (at = word.find(root, at)) != std::string::npos;)
      word.replace(at, root.size(), "{hooks}/");
  };
  name_stand_in(execution->program);
  std::ranges::for_each(execution->arguments, name_stand_in);
  for (auto& [name, value] : execution->variables) name_stand_in(value);
  auto ignored = start.ignored;
  if (FlagAt(message.body, "keepsIgnored")) ignored.clear();
  start.reuse = std::make_unique<reuse::StartReuse>(
      *reuse_, reuse::StartReuse::Options{.main_pid = message.peer,
                                          .execution = std::move(*execution),
                                          .caches = TextsAt(message.body, "caches"),
                                          .ignored = std::move(ignored)});
}

Result<> CommandSession::OnCompare(const Message& message, OpenStart& start) {
  const std::string name = TextAt(message.body, "name");
  json::array states;
  if (start.reuse) {
    const std::string key = ListingKey(start, name, start.names[name] + 1);
    for (const auto& changed : start.reuse->Compare(Format("{} {}", start.framework, key),
                                                    TextsAt(message.body, "sources"))) {
      json::array files;
      for (const auto& source : changed)
        files.push_back({{"path", source.path}, {"old", source.old.native()}});
      states.push_back(json::object{{"files", std::move(files)}});
    }
  }
  socket_.Reply(message, {{"states", std::move(states)}});
  return {};
}

Result<> CommandSession::OnRecall(const Message& message, OpenStart& start) {
  const std::string name = TextAt(message.body, "name");
  const std::string key =
      Format("{} {}", start.framework, ListingKey(start, name, start.names[name] + 1));
  socket_.Reply(
      message,
      {{"known", start.reuse && start.reuse->Recalls(key, TextsByName(message.body, "facts"))}});
  return {};
}

reuse::ListingReuse* CommandSession::DecideReuse(const Message& message, OpenStart& start,
                                                 Listing& listing) {
  if (!start.reuse || listing.units.empty()) return nullptr;
  reuse::ListingOptions options =
      ListingOptionsIn(ValueAt(message.body, "reuse"), reuse_->places());
  const reuse::ListingRun run{.number = static_cast<int>(listings_.size()) + 1,
                              .pid = message.peer,
                              .standalone = options.standalone,
                              .listed_at = start.reuse->Now()};
  return start.reuse->Decide(listing, run, std::move(options));
}

Result<json::object> CommandSession::ReportReused(OpenListing& listing) {
  OpenStart& start = *listing.start;
  if (listing.reuse == nullptr || !listing.frozen.reuses)
    return json::object{{"reused", json::array()}};
  const int section = listing.frozen.section;
  const std::vector<UnitIndex>& plan_index = listing.frozen.plan_index;
  if (start.natives) start.natives->OnWork(section, false);
  ASSAY_TRY(start.reuse->Accept(*listing.reuse));

  const Path file = attempt_.site.NewFile("natives.jsonl");
  OutputFile early = ASSAY_TRY(OutputFile::Create(file));
  json::array positions;
  for (reuse::ReusedEntry& reused : listing.reuse->reused) {
    for (const reuse::StoredNative& native : reused.body.natives) {
      const bool has_unit = native.unit != reuse::kNone;
      if (start.natives) {
        start.natives->Add(section,
                           has_unit ? std::optional(plan_index[native.unit]) : std::nullopt,
                           native.data, false);
      } else {
        early.Write(Format("{{\"list\":{},{}\"data\":{}}}\n", listing.number,
                           has_unit ? Format("\"unit\":{},", native.unit) : "", native.data));
      }
    }
    reuse::ReportResults(attempt_, reused, plan_index);
    for (const UnitIndex position : reused.units) {
      positions.emplace_back(position);
      Account(start, plan_index[position]);
    }
    reused.body = {};
  }
  ASSAY_TRY(early.Flush());
  json::object reply = {{"reused", std::move(positions)}};
  if (!start.natives) reply["natives"] = file.native();
  return reply;
}

void CommandSession::JudgeAudits(const OpenStart& start) {
  for (const OpenListing* listing : start.listings) {
    if (listing->reuse == nullptr) continue;
    std::vector<UnitIndex> failures;
    for (const FinalFailure& failure : start.closed.failures) {
      const auto position = listing->positions.find(failure.unit);
      if (position != listing->positions.end() && !failure.excused)
        failures.push_back(position->second);
    }
    start.reuse->Judge(*listing->reuse, failures);
  }
}

}  // namespace assay
