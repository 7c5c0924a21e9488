#include "adapters/go/go_units.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "adapters/client/trace_marks.h"
#include "adapters/go/go_reuse.h"
#include "base/shell.h"
#include "base/text.h"

namespace assay {
namespace {

// Relative to the suite's folder. Nothing for a path outside it.
std::optional<Path> GoPathInSuite(const Path& path, const client::Start& start) {
  std::error_code ignored;
  const Path suite = weakly_canonical(start.folder, ignored);
  const Path real = weakly_canonical(path, ignored);
  if (!IsInside(real, suite)) return std::nullopt;
  return real.lexically_relative(suite);
}

// The shards to ask for. A package needs one, and finds it among those that the machine has for
// `auto`. Where -p allows more packages than that, it asks for as many as go has processes now.
int GoWorkersWanted(const GoPackage& package, const GoCommand& command) {
  const auto variable = package.environment.find("GOMAXPROCS");
  const std::string fallback = variable == package.environment.end() ? "" : variable->second;
  const std::int64_t allowed = ParseInteger(command.Value("p").value_or(fallback)).value_or(0);
  cpu_set_t usable;
  const int cores = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
  if (allowed <= cores) return 1;
  const std::int64_t running = std::ranges::count(LiveProcesses(), getppid(), &ProcessInfo::parent);
  return static_cast<int>(std::clamp<std::int64_t>(running, 1, allowed));
}

// Plain go runs a package in one process. Only a number of shards asks for more, and even that
// does not part tests that must meet.
bool StaysWhole(const GoPackage& package, const GoSession& session) {
  return (!session.start.shards && session.start.sharing) || package.has_test_main ||
         package.shuffles || !package.profile_flags.empty() || session.command.IsOn("race");
}

// The variables that the suite's command sets before its go, as they are written there.
std::string GoAssignments(const std::string& line) {
  for (const SimpleCommand& simple : SimpleCommands(line)) {
    if (simple.words.empty() || simple.assignments.empty()) continue;
    const Path program = Path(simple.words.front().text).filename();
    const bool is_go_test = program == "go" && GoCommand(simple.Argv(), "").verb() == "test";
    if (is_go_test || program == "gotestsum")
      return line.substr(simple.assignments.front().begin,
                         simple.assignments.back().end - simple.assignments.front().begin) +
             " ";
  }
  return "";
}

}  // namespace

client::ListRequest ListGoPackage(const GoPackage& package, const GoSession& session,
                                  const Path& go_folder) {
  const client::Muted muted(session.start);
  const GoCommand& command = session.command;
  const Path entered = GoPathInSuite(go_folder, session.start).value_or(go_folder);
  client::ListRequest request{
      .name = package.name,
      .reproduce = Format("{}{}{} test",
                          entered == "." ? "" : Format("cd {} && ", ShellQuote(entered.native())),
                          GoAssignments(session.start.command), ShellQuote(command.argv().front())),
      .workers = GoWorkersWanted(package, command),
      .takes = client::Takes::kBatch};
  if (command.Value("p") == "1") request.serial = "the command has -p 1";
  if (package.fails_fast) request.stop_after = 1;
  if (session.start.reuse) request.reuse = GoReuseTerms(package, session);

  const Path folder = GoPathInSuite(".", session.start).value_or(package.name);
  const bool stays_whole = StaysWhole(package, session);
  std::map<std::string_view, int> namesakes;
  for (const GoTest& test : package.tests) ++namesakes[test.name];
  for (const GoTest& test : package.tests) {
    client::Unit unit{.id = Format("{}.{}", package.name, test.name),
                      .file = test.file.empty() ? folder : (folder / test.file).lexically_normal(),
                      .select = command.Narrowed(package.name, package.filter.Only({&test.name, 1}),
                                                 session.start.seed)};
    if (stays_whole) unit.affinity_keys.push_back(package.name);
    // -run cannot tell tests of one name apart.
    if (namesakes[test.name] > 1) unit.affinity_keys.push_back(unit.id);
    request.units.push_back(std::move(unit));
  }
  return request;
}

}  // namespace assay
