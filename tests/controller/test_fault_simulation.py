"""Seeded histories of faults, played against the real reconciler and store by tests/faults/."""

import re
import shlex
import subprocess

import pytest
from support.program import BIN, ROOT

BUILD = BIN.parent
SIMULATION = BUILD / "tests" / "fault-simulation"


def play(*numbers, program=SIMULATION):
    return subprocess.run([program, *map(str, numbers)], capture_output=True, text=True)


def test_no_history_breaks_a_promise_and_together_they_reach_every_fault_and_verdict():
    done = play(0, 400)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = {what: int(n) for n, what in re.findall(r"(?m)^ *(\d+) (.*)", done.stdout)}
    assert min(counts.values()) > 0, counts
    assert sum(what.startswith("runs ended") for what in counts) == 5


def test_a_seed_tells_the_same_story_every_time():
    def story(seed):
        done = play(seed)
        assert done.returncode == 0, done.stdout + done.stderr
        return re.sub(r"(suite\d)-[0-9a-f]+", r"\1", done.stdout)

    stories = [story(seed) for seed in range(10)]
    assert stories == [story(seed) for seed in range(10)]
    assert len(set(stories)) == 10


# What is planted: the file, the text to replace and its replacement, and the promise that breaks.
# Where no promise is named, any may be the first to break.
PLANTED = {
    "a silent runner keeps its lease": (
        "controller/leases.cc",
        "if (now - lease.renewed.value_or(now) > kLeaseLength)",
        "if (false)",
        "every run ends",
    ),
    "a report does not renew the lease": (
        "controller/runner_calls.cc",
        "  lease->renewed = Now();\n  return lease;",
        "  return lease;",
        "every failure has a cause",
    ),
    "a second pod takes the same lease": (
        "engine/run_state.cc",
        "if (attempt.key == key && attempt.record.pod == pod) return {};",
        "if (!key.empty()) return {};",
        "",
    ),
    "a test is retried twice": (
        "engine/ledger.cc",
        "unit.charged <= retries_)",
        "unit.charged <= retries_ + 1)",
        "one retry",
    ),
    "a lost runner spends the retry": (
        "engine/ledger.cc",
        "if (!lost || unit.failure_in_attempt) ++unit.charged;",
        "++unit.charged;",
        "one retry",
    ),
    "a runner closes while others still have tests": (
        "engine/framework_starts.cc",
        "situation.done = false;",
        "situation.done = situation.whole = true;",
        "no gate is judged on a part",
    ),
    "a later step is repeated after a loss": (
        "engine/closing.cc",
        "over_ |= closed || lost_in_step;",
        "over_ |= closed;",
        "later steps run once",
    ),
    "a lost closer is not replaced": (
        "engine/shard_demand.cc",
        "NeedsClosing()) free = 1;",
        "NeedsClosing()) free = 0;",
        "a lost closer changes no verdict",
    ),
    "a failed commit is forgotten": (
        "controller/run_controller.cc",
        "return KeepFirstFailure(shards_may_start_ ? Step() : Persist());",
        "return shards_may_start_ ? Step() : Persist();",
        "",
    ),
    "an answer does not wait for the commit": (
        "controller/run_controller.cc",
        "shards_may_start_ ? Step() : Persist());",
        "shards_may_start_ ? Step() : Result<>());",
        "what is acknowledged is durable",
    ),
    "a transaction that fails is kept": (
        "sql/database.cc",
        'savepoint.empty() ? "ROLLBACK" : "ROLLBACK TO " + savepoint',
        'savepoint.empty() ? "COMMIT" : "SAVEPOINT " + savepoint.substr(10)',
        "",
    ),
}


def build_with(folder, file, old, new):
    """The simulation, linked with a changed copy of one folder's batch ahead of the libraries."""
    source = ROOT / "src" / file
    assert source.read_text().count(old) == 1
    (folder / "planted.cc").write_text(source.read_text().replace(old, new))
    batch = BUILD / "batches" / f"src_{file.rpartition('/')[0].replace('/', '_')}.cc"
    (folder / "batch.cc").write_text(batch.read_text().replace(file, "planted.cc"))
    listing = ["ninja", "-C", BUILD, "-t", "commands", "fault-simulation"]
    commands = subprocess.check_output(listing, text=True).splitlines()
    (compile_it,) = (line for line in commands if line.endswith(f"-c {batch}"))
    compiler = shlex.split(compile_it.partition(" -MD ")[0])
    planted = ["-O0", "-w", "-c", folder / "batch.cc", "-o", folder / "planted.o"]
    subprocess.run([*compiler, *planted], cwd=BUILD, check=True)
    link = commands[-1].replace(
        "-o tests/fault-simulation", f"{folder}/planted.o -o {folder}/simulation"
    )
    subprocess.run(link, shell=True, cwd=BUILD, check=True)
    return folder / "simulation"


@pytest.mark.slow
@pytest.mark.plain_build
@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_caught_and_its_seed_replays_it(tmp_path, fault):
    *change, promise = PLANTED[fault]
    program = build_with(tmp_path, *change)
    done = play(0, 400, program=program)
    found = re.fullmatch(r"(BROKEN .*)\nreplay it with: fault-simulation (\d+)\n", done.stdout)
    assert found, done.stdout + done.stderr
    print(done.stdout)
    assert promise in found[1]
    assert found[1] in play(found[2], program=program).stdout
