#include "adapters/go/go_results.h"

#include <algorithm>

#include "adapters/client/child.h"
#include "adapters/go/go_marks.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

// Under -json, this keeps what follows a test from being taken for its output.
std::string EndOfGoTest() { return Format("{}=== NAME  \n", kGoFrameMark); }

Result<GoProcessRecord> GoProcessFrom(const json::value& native) {
  GoProcessRecord record{.status = {.code = static_cast<int>(IntegerAt(native, "code")),
                                    .signal = static_cast<int>(IntegerAt(native, "signal"))},
                         .summed_up = FlagAt(native, "summedUp"),
                         .troubled = FlagAt(native, "troubled"),
                         .counters = ValueAt(native, "counters"),
                         .unlinked_coverage = TextAt(native, "unlinked")};
  record.epilogue = ASSAY_TRY(client::UnpackBytes(ValueAt(native, "text")));
  record.coverage_profile = ASSAY_TRY(client::UnpackBytes(ValueAt(native, "profile")));
  for (const json::value& position : ItemsAt(native, "finished")) {
    json::error_code ignored;
    record.finished.insert(position.to_number<client::Position>(ignored));
  }
  return record;
}

}  // namespace

json::value GoResults::AddPrologue(std::string_view framed) {
  std::string text = RenderGoOutput(framed, verbosity_);
  json::value native;
  if (makes_natives_)
    native = json::object{{"kind", "prologue"}, {"text", client::PackBytes(text)}};
  KeepPrologue(std::move(text));
  return native;
}

json::value GoResults::AddTest(client::Position position, Outcome outcome,
                               std::string_view framed) {
  std::string text = Format("{}{}", framed, EndOfGoTest());
  if (outcome != Outcome::kFailed) text = RenderGoOutput(text, verbosity_);
  json::value native;
  if (makes_natives_) {
    native = json::object{{"kind", "test"},
                          {"position", position},
                          {"outcome", Name(outcome)},
                          {"text", client::PackBytes(text)}};
  }
  KeepTest(position, outcome, std::move(text));
  return native;
}

json::value GoResults::AddProcess(GoProcessRecord record) {
  json::value native;
  if (makes_natives_) {
    native = json::object{{"kind", "process"},
                          {"finished", json::array(record.finished.begin(), record.finished.end())},
                          {"code", record.status.code},
                          {"signal", record.status.signal},
                          {"summedUp", record.summed_up},
                          {"troubled", record.troubled},
                          {"text", client::PackBytes(record.epilogue)},
                          {"profile", client::PackBytes(record.coverage_profile)},
                          {"counters", record.counters},
                          {"unlinked", record.unlinked_coverage}};
  }
  const std::scoped_lock lock(mutex_);
  processes_.push_back(std::move(record));
  return native;
}

Result<> GoResults::AddNative(const json::value& native) {
  const std::string kind = TextAt(native, "kind");
  if (kind == "process") {
    GoProcessRecord record = ASSAY_TRY(GoProcessFrom(native));
    const std::scoped_lock lock(mutex_);
    processes_.push_back(std::move(record));
    return {};
  }
  std::string text = ASSAY_TRY(client::UnpackBytes(ValueAt(native, "text")));
  if (kind == "prologue") {
    KeepPrologue(std::move(text));
  } else {
    KeepTest(static_cast<client::Position>(IntegerAt(native, "position")),
             FromName<Outcome>(TextAt(native, "outcome")).value_or(Outcome::kFailed),
             std::move(text));
  }
  return {};
}

void GoResults::KeepPrologue(std::string text) {
  const std::scoped_lock lock(mutex_);
  if (prologue_) return;
  if (live_) client::PrintOutput(text);
  printed_prologue_ = live_;
  prologue_ = std::move(text);
}

void GoResults::KeepTest(client::Position position, Outcome outcome, std::string text) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = outputs_.try_emplace(position);
  Output& output = entry->second;
  if (is_new) order_.push_back(position);
  if (outcome == Outcome::kFailed) {
    output.failure = std::move(text);
    live_ = false;
  } else if (!output.success && (outcome == Outcome::kPassed || !output.failure)) {
    if (live_) client::PrintOutput(text);
    output.printed = live_;
    output.success = live_ ? "" : std::move(text);
  }
}

GoTestSet GoResults::Passed() const {
  const std::scoped_lock lock(mutex_);
  GoTestSet passed;
  for (const auto& [position, output] : outputs_) {
    if (output.success) passed.insert(position);
  }
  return passed;
}

GoTestSet GoResults::Failed() const {
  const std::scoped_lock lock(mutex_);
  GoTestSet failed;
  for (const auto& [position, output] : outputs_) {
    if (!output.success) failed.insert(position);
  }
  return failed;
}

std::vector<GoProcessRecord> GoResults::Processes() const {
  const std::scoped_lock lock(mutex_);
  return processes_;
}

void GoResults::PrintRest(const GoPackage& package, std::span<const client::Failure> failures) {
  const std::scoped_lock lock(mutex_);
  std::map<client::Position, bool> excused;
  for (const client::Failure& failure : failures) {
    const client::Position position = failure.key.position;
    excused[position] = failure.excused;
    const auto [entry, is_new] = outputs_.try_emplace(position);
    if (is_new) order_.push_back(position);
    if (entry->second.failure || position >= package.tests.size()) continue;
    // It was lost with its runner, or it failed for a reason that only Assay knows.
    entry->second.failure = Format("{0}=== RUN   {1}\n{0}--- FAIL: {1} (0.00s)\n{2}", kGoFrameMark,
                                   package.tests[position].name, EndOfGoTest());
  }
  std::string text = printed_prologue_ ? "" : prologue_.value_or("");
  for (const client::Position position : order_) {
    const Output& output = outputs_[position];
    const auto standing = excused.find(position);
    if (standing != excused.end() || !output.success) {
      const std::string framed = output.failure.value_or("");
      const bool is_excused = standing != excused.end() && standing->second;
      text += RenderGoOutput(is_excused ? GoFailuresAsSkips(framed) : framed, verbosity_);
    } else if (!output.printed) {
      text += *output.success;
    }
  }
  client::PrintOutput(text);
}

}  // namespace assay
