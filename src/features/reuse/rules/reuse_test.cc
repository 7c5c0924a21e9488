#include <gtest/gtest.h>

#include <set>

#include "base/seeded_random.h"
#include "features/reuse/rules/attribution.h"
#include "features/reuse/rules/decision.h"
#include "features/reuse/rules/pack_format.h"

namespace assay::reuse {
namespace {

Places SomePlaces() {
  return {.tree = "/work/tree",
          .scratch = "/work/tree/.assay/s",
          .shard_temporary = "/work/tree/.assay/s/1-tmp",
          .temporary = {"/tmp"}};
}

TEST(Places, NameAPathSoThatItMovesWithTheTree) {
  const Places places = SomePlaces();
  Places moved = places;
  moved.tree = "/work/jobs/7/tree";
  moved.shard_temporary = "/run/1-tmp";
  const auto paths = [&](std::string_view path) { return moved.PathsOf(places.NameOf(path)); };
  using Paths = std::vector<std::string>;
  EXPECT_EQ(paths("/work/tree/a/b"), Paths{"/work/jobs/7/tree/a/b"});
  EXPECT_EQ(paths("/work/tree"), Paths{"/work/jobs/7/tree"});
  EXPECT_EQ(paths("/usr/lib/x"), Paths{"/usr/lib/x"});
  EXPECT_EQ(paths("/work/tree2"), (Paths{"/work/tree2", "/work/jobs/7/tree2"}));
  EXPECT_EQ(paths("/work/tree/.assay/s/12-tmp/db"), Paths{"/run/1-tmp/db"});
  EXPECT_EQ(places.AreaOf("/work/tree/.assay/s/3-hooks/x"), Area::kUnseen);
  EXPECT_EQ(places.AreaOf("/work/tree/tmp/x"), Area::kTree);
  EXPECT_EQ(places.AreaOf("/tmpfs/x"), Area::kElsewhere);
}

// Files are numbers, and a file's content is its version.
class World final : public FileFacts {
 public:
  explicit World(const Trace& trace) : trace_(trace) {}

  Input Settle(Id reading) override {
    const Id file = trace_.readings[reading].path;
    return {.name = std::to_string(file), .value = std::to_string(versions[file])};
  }
  bool IsCache(Id /*path*/) override { return false; }
  bool IsScratch(Id /*path*/) override { return false; }
  bool IsUnchanged(Id /*path*/) override { return false; }
  bool IsUntouched(Id /*path*/) override { return false; }

  std::map<Id, int> versions;

 private:
  const Trace& trace_;
};

// A main process forks workers, which run units one after another, isolated or not, and start
// children. `depends` is worked out as it happens, apart from Attribution.
struct Play {
  static constexpr int kFiles = 40;

  explicit Play(SeededRandom& chance) : random(chance) {
    for (Id file = 0; file < kFiles; ++file) {
      trace.paths.push_back({.path = Format("/work/tree/{}", file), .area = Area::kTree});
      trace.readings.push_back({.path = file, .is_file = true});
    }
    std::set<Id> earlier_step;
    Read(Start(kNone), earlier_step);
    const Id main = Start(kNone);
    std::set<Id> of_main;
    Read(main, of_main);
    start = {.main_pid = PidOf(main), .listings = {{.number = 1, .listed_at = Now()}}};
    for (int worker = random.Below(4); worker >= 0; --worker) RunWorker(Start(main), of_main);
  }

  void RunWorker(Id worker, std::set<Id> inherited) {
    const bool isolates = random.Percent(50);
    Read(worker, inherited);
    for (int left = random.Below(4); left >= 0; --left) {
      const UnitMark unit{.list = 1, .position = static_cast<UnitIndex>(depends.size())};
      std::set<Id> own = inherited;
      trace.marks.push_back(unit);
      if (isolates) Add(worker, EventKind::kUnit, trace.marks.size() - 1);
      Read(worker, own);
      if (random.Percent(40)) Read(Start(worker), own);
      if (!isolates) inherited = own;
      depends.push_back(own);
      start.units.push_back(
          {.unit = unit, .pids = {PidOf(worker)}, .named = true, .done_at = Now() - 1});
      listing.units.push_back({.id = Format("t{}", unit.position)});
    }
  }

  static int PidOf(Id process) { return static_cast<int>(process) + 100; }
  [[nodiscard]] Id Now() const { return trace.events.size(); }
  Id Start(Id parent) {
    const Id id = trace.processes.size();
    trace.processes.push_back(
        {.pid = PidOf(id), .parent = parent, .first_event = Now(), .launched = parent == kNone});
    return id;
  }
  void Add(Id process, EventKind kind, Id subject) {
    trace.events.push_back(
        {.process = process, .thread = PidOf(process), .kind = kind, .subject = subject});
  }
  void Read(Id process, std::set<Id>& files) {
    for (int left = random.Below(3); left >= 0; --left)
      Add(process, EventKind::kRead, *files.insert(random.Below(kFiles)).first);
  }

  SeededRandom& random;
  Trace trace;
  StartRun start;
  Listing listing;
  std::vector<std::set<Id>> depends;  // By unit.
};

Pack PackOf(const Play& play, World& world, std::span<const Group> groups) {
  const Places places = SomePlaces();
  Pack pack;
  std::map<std::string, std::string> sources;
  std::vector<std::vector<std::size_t>> bundles;
  for (const Group& group : groups) bundles.push_back({group.units.front()});
  const std::vector<Dependencies> all =
      Attribution(play.trace, play.start, places, world, sources, pack).Collect(bundles);
  const Id empty = pack.Add(InputSet());
  for (std::size_t index = 0; index < groups.size(); ++index) {
    pack.entries.push_back({.groups = {groups[index].key},
                            .facts = empty,
                            .snapshot = empty,
                            .sets = all[index].sets,
                            .body = "passed"});
  }
  return pack;
}

TEST(Reuse, AUnitRunsAgainExactlyWhenAFileThatItOrItsProcessesReadHasChanged) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SeededRandom random(seed);
    const Play play(random);
    World world(play.trace);
    const std::vector<Group> groups = GroupsOf(play.listing, false);
    // It goes through all that a pack does between two runs, and arrives twice.
    Pack pack;
    for (int copy = 0; copy < 2; ++copy)
      pack.Append(DecodePack(EncodePack(Compact(PackOf(play, world, groups)))).value(), false);
    pack.Tidy({});
    ASSERT_EQ(pack.entries.size(), groups.size()) << seed;

    const Id changed = random.Below(Play::kFiles);
    const auto holds = [&](const Input& input) { return input.name != std::to_string(changed); };
    const std::vector<Decision> decisions = Decider(pack, "", holds).Decide(groups, {});
    for (std::size_t unit = 0; unit < groups.size(); ++unit) {
      const bool depends = play.depends[unit].contains(changed);
      ASSERT_EQ(decisions[unit].entry.has_value(), !depends) << seed << " " << unit;
      ASSERT_EQ(decisions[unit].why, depends ? Format("{} changed", changed) : "") << seed;
    }
  }
}

TEST(Pack, NoDamagedOrShortenedOneDecodes) {
  SeededRandom random(1);
  const Play play(random);
  World world(play.trace);
  const std::string bytes = EncodePack(PackOf(play, world, GroupsOf(play.listing, false)));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] + 1 + random.Below(255));
    EXPECT_FALSE(DecodePack(damaged)) << at;
    EXPECT_FALSE(DecodePack(std::string_view(bytes).substr(0, at))) << at;
  }
}

TEST(Pack, KeepsTheNewestEntriesOfAFileWithinItsSize) {
  Pack pack;
  const Id empty = pack.Add(InputSet());
  for (int age = 0; age < 10; ++age) {
    pack.entries.push_back({.groups = {{.file = "a"}},
                            .facts = empty,
                            .snapshot = empty,
                            .run_id = std::to_string(age),
                            .made = TimePoint(100s - (age * 1s)),
                            .body = "12345",
                            .foreign = age == 1});
  }
  const auto runs_in = [](const Pack& kept) {
    std::string runs;
    for (const Entry& entry : kept.entries) runs += entry.run_id;
    return runs;
  };
  pack.Tidy(TimePoint(93s));
  EXPECT_EQ(runs_in(pack), "01234567");
  EXPECT_EQ(runs_in(Compact(pack)), "0234");
  EXPECT_EQ(runs_in(Compact(pack, 12)), "02");
}

TEST(Audits, TakeTheirShareAndASmallSuiteGetsItsTurnOnceItsEntriesAreOld) {
  Pack pack;
  pack.entries.resize(130);
  const auto audits = [&](std::size_t entries, TimePoint young, unsigned seed) {
    std::vector<Decision> decisions(entries, {.reason = RunReason::kReused});
    for (std::size_t index = 0; index < entries; ++index) decisions[index].entry = index;
    ChooseAudits(decisions, pack, 0.02, young, seed);
    return std::ranges::count(decisions, RunReason::kAudit, &Decision::reason);
  };
  std::int64_t of_old = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    EXPECT_EQ(audits(130, {}, seed), 2);
    EXPECT_EQ(audits(10, {}, seed), 0);
    of_old += audits(10, TimePoint(1s), seed);
  }
  EXPECT_NEAR(of_old, 200, 40);
}

}  // namespace
}  // namespace assay::reuse
