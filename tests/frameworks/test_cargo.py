"""The traps of `cargo test` and of nextest."""

import re
import shutil
from collections import Counter

import pytest
from support.frameworks.cargo import manifest, use_cargo
from support.program import CACHE, ROOT, lacking

slow = pytest.mark.slow
# True the first `n` times.
FIRST = (
    'fn first(n: u8) -> bool { (0..n).any(|i| std::fs::create_dir(format!("{i}.x")).is_ok()) }\n'
)
NO_DOC_TESTS = "[lib]\ndoctest = false\n"


def crate(project, text, more=NO_DOC_TESTS, **options):
    project.write("Cargo.toml", manifest(more=more, **options))
    project.write("src/lib.rs", text)


def run(project, command="cargo test", **settings):
    use_cargo(project, nextest="nextest" in command)
    project.suite(**{"command": command, "shards": 1} | settings)
    return project.run()


def failures(run):
    return {event["test"]: event["message"] for event in run.events if event["outcome"] == "failed"}


def reproduce(project, run):
    return project.shell(run.reproduce)


def test_the_example_passes_with_no_suite_file(project):
    use_cargo(project)
    shutil.copytree(ROOT / "examples" / "cargo", project.folder, dirs_exist_ok=True)
    done = project.run("--", "cargo", "test").expect("passed", passed=3)
    assert sorted(event["test"] for event in done.events) == [
        "src/lib.rs - split (line 5)",
        "src/lib.rs::tests::a_split_of_nothing_is_nothing",
        "tests/split.rs::no_cent_is_lost",
    ]


def test_each_kind_of_failure_has_its_own_message_whatever_tests_print(project):
    crate(
        project,
        """
        #[test] fn asserts() { println!("so far\\nok"); assert_eq!(1, 2); }
        #[test] fn errs() -> Result<(), u8> { println!("look"); Err(7) }
        #[test] #[should_panic] fn is_calm() {}
        #[test] #[should_panic] fn panics() { panic!("as it should") }
        #[test] fn prints() { print!("a\\nFAILED\\ntest result: FAILED. 0 passed; 1 failed;\\n") }
        #[test] fn prints_no_newline() { print!("FAILED") }
        #[test] #[ignore = "slow"] fn skips() {}
        #[test] fn zero_is_ok() { panic!("not ok") }
        """,
    )
    done = run(project, retries=0).expect("failed", passed=3, failed=4, skipped=1)
    assert failures(done) == {
        "src/lib.rs::asserts": "assertion `left == right` failed\n  left: 1\n right: 2",
        "src/lib.rs::errs": "Error: 7",
        "src/lib.rs::is_calm": "the test did not panic, as it should",
        "src/lib.rs::zero_is_ok": "not ok",
    }
    assert not done.errors


@slow
def test_a_failure_that_output_hides_is_not_explained_by_a_flake(project):
    tests = """
        #[test] fn flake() { assert!(!first(1)) }
        #[test] fn liar() { println!("ok"); panic!() }
        """
    crate(project, FIRST + tests)
    done = run(project)
    assert done.record["verdict"] == "failed", done
    assert "counts 2 failures" in done.errors


@slow
@pytest.mark.parametrize("edition", [2021, 2024])
def test_doc_tests_are_retried_alone_and_reproduced(project, edition):
    def doc(code, kind=""):
        return f"/// ```{kind}\n/// {code}\n/// ```\n"

    note = 'std::fs::create_dir("once").unwrap();'
    text = doc(note) + doc("assert_eq!(1, 2);") + doc("x", "ignore") + doc("x", "compile_fail")
    crate(project, text + "pub fn add() {}\n", more="", edition=edition)
    done = run(project, "cargo test --doc", splitBy="test")
    done.expect("failed", passed=2, failed=1, skipped=1)
    assert failures(done)["src/lib.rs - add (line 4)"].startswith("assertion `left == right`")
    assert "0 passed; 1 failed" in reproduce(project, done).stdout


@slow
@pytest.mark.parametrize("tool", ["cargo test", "cargo nextest run"])
def test_a_workspace_keeps_its_folders_features_and_filters(project, tool):
    project.write("my code/Cargo.toml", '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n')
    for name in "ab":
        project.write(
            f"my code/{name}/Cargo.toml", manifest(name, NO_DOC_TESTS + "[features]\nx=[]")
        )
        project.write(f"my code/{name}/src/lib.rs", "#[test] fn same() {} #[test] fn other() {}")
    project.write(
        "my code/a/src/main.rs",
        """fn main() {}
        #[cfg(feature = "x")] #[test] fn same() {
            assert!(std::path::Path::new("src/main.rs").exists());
            panic!("in {}", std::env::var("CARGO_PKG_NAME").unwrap());
        }
        #[test] fn same_but_slow() { panic!("skipped") }""",
    )
    done = run(project, f"cd 'my code' && {tool} --workspace --features a/x same -- --skip slow")
    done.expect("failed", passed=2, failed=1)
    assert failures(done) == {"my code/a/src/main.rs::same": "in a"}
    again = reproduce(project, done)
    assert "in a" in again.stdout + again.stderr


@slow
def test_a_program_with_its_own_harness_is_one_test(project):
    targets = [f'[[test]]\nname = "{name}"\nharness = false\n' for name in ("bad", "good")]
    project.write("Cargo.toml", manifest(more="".join(targets)))
    project.write("tests/bad.rs", "fn main() { std::process::exit(1) }")
    project.write("tests/good.rs", 'fn main() { std::fs::create_dir("once").unwrap() }')
    done = run(project).expect("failed", passed=1, failed=1)
    assert list(failures(done)) == ["tests/bad.rs"]


@slow
def test_a_target_runner_is_never_left_out_silently(project):
    crate(project, "#[test] fn a() {}")
    project.write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = \"false\"\n")
    assert "target runner" in run(project).expect("incomplete").errors


@slow
def test_nextests_own_retries_are_flakes_and_its_filters_and_timeouts_hold(project):
    tests = """
        #[test] fn flake() { assert!(!first(2)) }
        #[test] fn hangs() { std::thread::park() }
        #[test] fn left_out() { panic!() }
        #[test] #[ignore] fn skips() {}
        """
    crate(project, FIRST + tests)
    project.write(
        ".config/nextest.toml",
        "[[profile.ci.overrides]]\nfilter = 'test(flake)'\nretries = 2\n"
        "[[profile.ci.overrides]]\nfilter = 'test(hangs)'\n"
        "slow-timeout = { period = '1s', terminate-after = 1 }\n",
    )
    done = run(project, "cargo nextest run -P ci -j 4 -E 'not test(left)'", retries=0)
    done.expect("failed", passed=1, flaky=1, failed=1, skipped=1)
    assert failures(done) == {"src/lib.rs::hangs": "time limit exceeded"}


@slow
@pytest.mark.plain_build
def test_semvers_own_tests_count_the_same_as_bare(project):
    if not (CACHE / "cargo" / "semver" / "installed.txt").exists():
        lacking("the crate semver, which ./dev test --full fetches")
    use_cargo(project, nextest=True)
    shutil.copytree(CACHE / "cargo" / "semver" / "source", project.folder, dirs_exist_ok=True)
    summaries = re.findall(r"(\d+) (passed|failed|ignored);", project.shell("cargo test").stdout)
    bare = sum(
        (Counter({word.replace("ignored", "skipped"): int(n)}) for n, word in summaries), Counter()
    )
    assert bare["passed"] > 30
    by_nextest = int(re.findall(r"run: (\d+) passed", project.shell("cargo nextest run").stderr)[0])
    for shards in (1, 4):
        run(project, shards=shards).expect("passed", **bare)
        run(project, "cargo nextest run", shards=shards).expect("passed", passed=by_nextest)


@slow
def test_a_second_build_or_a_later_step_is_refused(project):
    crate(project, "#[test] fn good() {}")
    twice = run(project, "cargo test && cargo test --all-features").expect("incomplete")
    assert "more than once" in twice.errors
    assert "goes on after" in run(project, "cargo test && ls").expect("incomplete").errors
    run(project, "cargo build && cargo test").expect("passed", passed=1)
