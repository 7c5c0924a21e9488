#include "formats/junit_reader.h"

#include <expat.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/text.h"

namespace assay {
namespace {

constexpr std::size_t kMaxDepth = 200;

class Attributes {
 public:
  explicit Attributes(const XML_Char** pairs) : pairs_(pairs) {}

  std::string_view operator[](std::string_view name) const {
    for (const XML_Char* const* pair = pairs_; *pair != nullptr; pair += 2) {
      if (name == pair[0]) return pair[1];
    }
    return {};
  }

 private:
  const XML_Char** pairs_;
};

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Surefire writes "1,234.56", and writers in some locales "0,25".
Duration ParseSeconds(std::string_view attribute) {
  std::string text(Trim(attribute));
  if (text.contains('.')) std::erase(text, ',');
  std::ranges::replace(text, ',', '.');
  return FromSeconds(ParseNumber(text).value_or(0));
}

class JunitParser {
 public:
  JunitParser(const Path& path, const std::function<void(ReportedCase)>& each)
      : path_(path), each_(each) {
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(
        expat_.get(),
        [](void* self, const XML_Char* name, const XML_Char** attributes) {
          static_cast<JunitParser*>(self)->Open(name, Attributes(attributes));
        },
        [](void* self, const XML_Char* name) { static_cast<JunitParser*>(self)->Close(name); });
    XML_SetCharacterDataHandler(expat_.get(), [](void* self, const XML_Char* text, int size) {
      static_cast<JunitParser*>(self)->AddText({text, static_cast<std::size_t>(size)});
    });
    XML_SetEntityDeclHandler(expat_.get(), [](void* self, auto...) {
      static_cast<JunitParser*>(self)->Refuse("a report may not declare entities");
    });
  }

  Result<> Feed(std::string_view chunk, bool last) {
    if (XML_Parse(expat_.get(), chunk.data(), static_cast<int>(chunk.size()), last ? 1 : 0) ==
        XML_STATUS_OK) {
      return {};
    }
    return Invalid("{}:{}:{}: {}", path_.filename().string(),
                   XML_GetCurrentLineNumber(expat_.get()),
                   XML_GetCurrentColumnNumber(expat_.get()) + 1,
                   refusal_.empty() ? XML_ErrorString(XML_GetErrorCode(expat_.get())) : refusal_);
  }

  std::vector<SuiteError> TakeErrors() {
    if (header_admits_failure_ && !record_shows_failure_) {
      errors_.push_back(
          {.message = "the report's totals count failures that none of its tests show"});
    }
    return std::move(errors_);
  }

 private:
  void Refuse(std::string reason) {
    refusal_ = std::move(reason);
    XML_StopParser(expat_.get(), XML_FALSE);
  }

  void Open(std::string_view element, const Attributes& attributes) {
    const bool is_suite = IsOneOf(element, {"testsuite", "testsuites"});
    if (depth_ == 0 && !is_suite) {
      Refuse(Format("<{}> is not a JUnit report, which starts with <testsuites> or <testsuite>",
                    element));
    }
    if (++depth_ > kMaxDepth) Refuse(Format("elements nest more than {} deep", kMaxDepth));
    if (!refusal_.empty()) return;

    if (is_suite) {
      suites_.emplace_back(attributes["name"]);
      header_admits_failure_ |=
          ParseInteger(attributes["failures"]) > 0 || ParseInteger(attributes["errors"]) > 0;
    } else if (element == "testcase") {
      OpenCase(attributes);
    } else if (!cases_.empty()) {
      OpenInCase(cases_.back(), element, attributes);
    } else if (IsOneOf(element, {"failure", "error"})) {
      record_shows_failure_ = true;
      if (errors_.size() >= kMaxSuiteErrors) return;
      errors_.push_back({.message = Format("{}: {}", suites_.back(), attributes["message"])});
      text_ = &errors_.back().output;
    }
  }

  void OpenCase(const Attributes& attributes) {
    text_ = nullptr;
    ReportedCase& opened =
        cases_.emplace_back(ReportedCase{.suite = suites_.back(),
                                         .classname = std::string(attributes["classname"]),
                                         .name = std::string(attributes["name"]),
                                         .file = std::string(attributes["file"]),
                                         .duration = ParseSeconds(attributes["time"]),
                                         .timed = !attributes["time"].empty()});
    const std::string status = Lowercase(attributes["status"]);
    if (IsOneOf(status, {"fail", "failed", "failure", "error", "errored"})) {
      opened.outcome = Outcome::kFailed;
    } else if (IsOneOf(status, {"notrun", "disabled", "skipped"}) ||
               IsOneOf(attributes["result"], {"skipped", "suppressed"})) {
      opened.outcome = Outcome::kSkipped;
    }
  }

  void OpenInCase(ReportedCase& open, std::string_view element, const Attributes& attributes) {
    if (IsOneOf(element, {"failure", "error"})) {
      if (open.outcome != Outcome::kFailed || open.message.empty()) {
        open.message = attributes["message"];
      } else {
        // Or a new failure could hide behind a quarantined one.
        const std::string_view next = attributes["message"];
        AppendClipped(open.message, Format("\n{}", next.empty() ? attributes["type"] : next),
                      kMaxMessageBytes);
      }
      if (open.outcome != Outcome::kFailed) open.kind = attributes["type"];
      open.outcome = Outcome::kFailed;
      text_ = &open.output;
    } else if (element == "skipped" && open.outcome != Outcome::kFailed) {
      open.outcome = Outcome::kSkipped;
      open.message = attributes["message"];
    } else if (IsOneOf(element, {"flakyFailure", "flakyError"})) {
      open.reran = true;
    } else if (IsOneOf(element, {"system-out", "system-err"})) {
      text_ = &open.output;
    }
  }

  void AddText(std::string_view text) {
    if (text_ != nullptr) AppendClipped(*text_, text, kMaxTestOutputBytes);
  }

  void Close(std::string_view element) {
    if (!refusal_.empty()) return;
    --depth_;
    if (text_ != nullptr && !text_->empty()) *text_ += '\n';
    text_ = nullptr;
    if (IsOneOf(element, {"testsuite", "testsuites"})) suites_.pop_back();
    if (element != "testcase") return;

    ReportedCase closed = std::move(cases_.back());
    cases_.pop_back();
    const bool failed = closed.outcome == Outcome::kFailed;
    record_shows_failure_ |= failed || closed.reran;
    closed.reran &= closed.outcome == Outcome::kPassed;
    if (!failed) closed.output = std::string();
    if (failed && closed.message.empty()) closed.message = FirstLine(closed.output);
    each_(std::move(closed));
  }

  const Path& path_;
  const std::function<void(ReportedCase)>& each_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> expat_{XML_ParserCreate(nullptr),
                                                                      XML_ParserFree};
  std::size_t depth_ = 0;
  std::vector<std::string> suites_;
  std::vector<ReportedCase> cases_;
  std::vector<SuiteError> errors_;
  std::string* text_ = nullptr;  // Where character data goes.
  std::string refusal_;
  bool header_admits_failure_ = false;
  bool record_shows_failure_ = false;
};

}  // namespace

std::string ReportedCase::Id() const {
  if (name.empty()) return classname.empty() ? "(unnamed)" : classname;
  return classname.empty() || classname == name ? name : Format("{}.{}", classname, name);
}

Result<std::vector<SuiteError>> ReadJunit(const Path& path,
                                          const std::function<void(ReportedCase)>& each) {
  JunitParser parser(path, each);
  ASSAY_TRY(ReadChunks(path, [&](std::string_view chunk) { return parser.Feed(chunk, false); }));
  ASSAY_TRY(parser.Feed({}, true));
  return parser.TakeErrors();
}

}  // namespace assay
