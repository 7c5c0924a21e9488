#include "runner/reuse/reuse_session.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "schema/serialize.h"

namespace assay::reuse {
namespace {

constexpr std::size_t kMaxKnownDigests = 200'000;
// A pack is stored for its digests alone once they spare this much reading.
constexpr std::int64_t kDigestsWorthStoring = 32U << 20U;

// The unpacked source, or else the checkout that holds the suite's folder, or else that folder.
Path TreeOf(const Attempt& attempt) {
  std::error_code ignored;
  if (attempt.claim.source) return weakly_canonical(attempt.site.source_folder(), ignored);
  Path here = std::filesystem::current_path(ignored);
  for (Path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (Exists(folder / ".git")) return folder;
  }
  return here;
}

Places PlacesOf(const Attempt& attempt) {
  const Environment& environment = attempt.site.environment();
  Places places{.tree = TreeOf(attempt),
                .scratch = attempt.site.scratch(),
                .shard_temporary = environment.at("TEST_TMPDIR"),
                .temporary = {"/tmp", "/var/tmp"}};
  for (const auto& [name, below] : std::map<std::string, std::string>{
           {"TMPDIR", ""}, {"XDG_CACHE_HOME", ""}, {"HOME", "/.cache"}}) {
    const auto folder = environment.find(name);
    if (folder == environment.end() || !folder->second.starts_with('/')) continue;
    std::string path = Path(folder->second + below + '/').lexically_normal();
    path.pop_back();
    if (!path.empty()) places.temporary.push_back(std::move(path));
  }
  return places;
}

// Leaves out what decides only where and when tests run, and the variables, which count one by one.
std::string DefinitionOf(const Suite& suite) {
  return Encode(Suite{.command = suite.command,
                      .framework = suite.framework,
                      .resources = suite.resources,
                      .test_timeout = suite.test_timeout,
                      .build = suite.build,
                      .setup = suite.setup,
                      .adapters = suite.adapters,
                      .scratch = suite.scratch,
                      .list = suite.list,
                      .report = suite.report,
                      .reports = suite.reports,
                      .image = suite.image,
                      .services = suite.services,
                      .data = suite.data});
}

}  // namespace

ReuseSession::ReuseSession(const Attempt& attempt, Places places, FetchedPacks fetched)
    : attempt_(attempt),
      places_(std::move(places)),
      definition_(
          FactDigest(DefinitionOf(attempt.claim.suite) + Encode(attempt.claim.suite.reuse))),
      fetched_(std::move(fetched)) {
  fetched_.pack.Tidy(began_ - attempt.claim.suite.reuse.max_age);
  std::error_code ignored;
  const std::string runner = std::filesystem::read_symlink("/proc/self/exe", ignored);
  facts_ = {{"the suite's definition", FactDigest(DefinitionOf(attempt.claim.suite))},
            {kVersionFact,
             values_.DigestOf(runner, trace::FileState::Of(runner)).value_or(attempt.claim.run_id)},
            {kUserFact, geteuid() == 0 ? "root" : "another"}};
  if (const std::string file = EnvironmentVariable("ASSAY_REUSE_DEBUG"); !file.empty())
    debug_ = FileDescriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
}

std::unique_ptr<ReuseSession> ReuseSession::Begin(const Attempt& attempt) {
  if (!attempt.claim.suite.reuse.enabled) return nullptr;
  std::unique_ptr<ReuseSession> session(
      new ReuseSession(attempt, PlacesOf(attempt), FetchPacks(attempt)));
  const Suspension& suspension = session->pack().suspension;
  if (!suspension.reason.empty() && suspension.definition == session->definition_) {
    attempt.reporter.Note(Format(
        "REUSE IS OFF for this suite until {}, or until its definition changes, since {}",
        FormatTime(suspension.since + attempt.claim.suite.reuse.max_age), suspension.reason));
    return nullptr;
  }
  auto tracer = trace::Tracer::Create(session->places_);
  if (!tracer) {
    attempt.reporter.Note("nothing is reused or stored, since tests cannot be traced here: " +
                          tracer.error().message);
    return nullptr;
  }
  session->tracer_ = std::move(*tracer);
  return session;
}

std::optional<Execution> ReuseSession::ExecutionOf(pid_t pid) {
  return tracer_->WithLog([pid](const trace::TraceLog& log) -> std::optional<Execution> {
    const auto newest_first = std::views::reverse(log.trace().processes);
    const auto process = std::ranges::find(newest_first, pid, &TracedProcess::pid);
    if (process == newest_first.end() || !process->execution) return std::nullopt;
    return *process->execution;
  });
}

void ReuseSession::Suspend(std::size_t entry, std::string_view file) {
  made_.suspension = {
      .since = SystemClock().Now(),
      .definition = definition_,
      .reason = Format("{} failed in {} with all the inputs that it had passed with in {}", file,
                       attempt_.claim.run_id, pack().entries[entry].run_id)};
  attempt_.reporter.Note(Format(
      "REUSE IS NOW OFF for this suite, since {}; it depends on something that reuse cannot see, "
      "such as the clock",
      made_.suspension.reason));
}

Pack ReuseSession::Merged() {
  Pack& pack = fetched_.pack;
  for (const auto& [index, snapshot] : rebased_) {
    Entry& entry = pack.entries[index];
    // The sets of `made_` are about to follow those of this pack.
    entry.snapshot = pack.sets.size() + snapshot;
    entry.foreign = false;
  }
  for (const std::size_t index : revoked_) {
    pack.entries[index].revoked = true;
    pack.entries[index].foreign = false;
  }
  if (pack.digests.size() > kMaxKnownDigests) pack.digests.clear();
  pack.Append(std::move(made_), false);
  pack.Tidy(began_ - attempt_.claim.suite.reuse.max_age);
  return Compact(pack);
}

void ReuseSession::Store() {
  if (const std::string program = tracer_->Unprivileged(); !program.empty()) {
    attempt_.reporter.Note(Format(
        "{} gains no privileges while tests are traced; if a test needs them, use --no-reuse",
        program));
  }
  tracer_->WithLog(
      [this](const trace::TraceLog& log) { ForbidWhatLaterStepsNeed(log, leftovers_, made_); });
  const bool has_news = !made_.entries.empty() || !rebased_.empty() || !revoked_.empty() ||
                        !made_.suspension.reason.empty();
  // The first runner's pack replaces those that it has read. Others store only what they have made,
  // unless they have changed an entry.
  const bool merges = attempt_.claim.attempt == 1 || !rebased_.empty() || !revoked_.empty();
  const bool is_untidy = fetched_.own.size() > 1 ||
                         (!attempt_.claim.source && values_.learnt() > kDigestsWorthStoring);
  if (!has_news && !(merges && is_untidy)) return;
  if (!merges) made_.texts.merge(fetched_.pack.texts);
  const Result<> stored = merges ? UploadPack(attempt_, Merged(), fetched_.own)
                                 : UploadPack(attempt_, Compact(made_), {});
  if (!stored)
    attempt_.reporter.Note("results were not stored for reuse: " + stored.error().message);
}

void ReuseSession::Debug(std::string_view line) const {
  static_cast<void>(WriteAll(debug_, attempt_.reporter.mask().Apply(line) + '\n', ""));
}

void ReuseSession::DebugEntries(std::size_t first) const {
  if (!debugging()) return;
  constexpr auto kKinds = std::to_array({"content", "presence", "listing", "program", "free port",
                                         "fact", "source", "symbol", "never"});
  std::set<Id> shown;
  for (const Entry& entry : std::span(made_.entries).subspan(first)) {
    std::string text = Format("stored {} | {}", entry.listing, entry.groups.front().file);
    if (entry.groups.size() > 1) text += Format(" and {} more", entry.groups.size() - 1);
    for (Id set : entry.sets) {
      for (; set != kNone; set = made_.sets[set].parent) {
        text += Format("\n  set {}", set);
        if (!shown.insert(set).second) break;
        for (const Id id : made_.sets[set].inputs) {
          const Input& input = made_.inputs[id];
          text += Format("\n    {} {}{}", kKinds.at(std::to_underlying(input.kind)),
                         Shown(input.name), input.value == "-" ? " (absent)" : "");
        }
      }
    }
    Debug(text);
  }
}

}  // namespace assay::reuse
