"""The traps of `go test`."""

import shutil
from collections import Counter

import pytest
from support.frameworks.base import use_tool
from support.frameworks.go import use_go
from support.program import ROOT, json_lines
from workloads import GO_LIBRARY

slow = pytest.mark.slow
# True the first time only.
ONCE = 'func once(n string) bool { return os.Mkdir(n+".once", 0o700) == nil }\n'


@pytest.fixture(autouse=True)
def _go(project):
    use_go(project)


def package(project, name, text, imports=""):
    listed = "; ".join(f'"{one}"' for one in ["testing", *imports.split()])
    project.write(f"{name}/{name}_test.go", f"package {name}\nimport ({listed})\n{text}")


def run(project, command="go test -vet=off ./...", **settings):
    project.suite(**{"command": command, "shards": 1} | settings)
    return project.run()


def failures(run):
    return {
        event["test"].removeprefix("example.com/shop/"): event["message"]
        for event in run.events
        if event["outcome"] == "failed"
    }


def test_the_example_passes_with_no_suite_file(project):
    shutil.copytree(ROOT / "examples" / "go", project.folder, dirs_exist_ok=True)
    project.run("--", "go", "test", "./...").expect("passed", passed=3)


def test_each_kind_of_failure_has_its_own_message_and_a_panic_hides_nothing(project):
    package(
        project,
        "a",
        """
        func TestTable(t *testing.T) {
            t.Run("good", func(t *testing.T) { t.Log("all is well") })
            t.Run("bad row", func(t *testing.T) { t.Parallel(); t.Error("got 3") })
        }
        func TestPanics(t *testing.T) { var m map[int]int; m[1] = 1 }
        func TestGoroutine(t *testing.T) { go func() { panic("elsewhere") }(); select {} }
        func TestOne(t *testing.T) { fmt.Print("--- FAIL: TestOne (0.00s)") }
        func FuzzSeeds(f *testing.F) {
            f.Add(1); f.Add(2)
            f.Fuzz(func(t *testing.T, n int) { if n == 2 { t.Fatal("seed two") } })
        }
        func Example() {
            fmt.Println("this")
            // Output: that
        }
        func BenchmarkNever(b *testing.B) { b.Fatal("it ran") }
        """,
        "fmt",
    )
    done = run(project, retries=0).expect("failed", passed=1, failed=5)
    said = failures(done)
    assert said["a.TestTable"] == "a_test.go:6: got 3\nfailed: TestTable/bad_row"
    assert said["a.TestPanics"] == "panic: assignment to entry in nil map"
    assert said["a.TestGoroutine"] == "panic: elsewhere"
    assert "seed two" in said["a.FuzzSeeds"]
    assert said["a.Example"] == "got:\nthis\nwant:\nthat"
    assert not done.errors
    assert "a_test.go:8" in project.assay("runs", "logs", "--test", done.events[1]["test"]).stdout


@slow
@pytest.mark.parametrize("flags", ["", "-json"])
def test_a_broken_package_fails_the_run_and_the_others_still_run(project, flags):
    package(project, "a", "func TestSame(t *testing.T) {}")
    package(project, "b", "func TestSame(t *testing.T) { undefined() }")
    package(project, "c", 'func init() { panic("early") }\nfunc TestSame(t *testing.T) {}')
    package(project, "d", "func TestSame(t *testing.T) {}")
    done = run(project, f"go test -vet=off {flags} ./... | tee log").expect("failed", passed=2)
    assert "shop/b does not build: b/b_test.go:3:31: undefined: undefined" in done.errors
    assert "shop/c exited with code 2" in done.errors


@slow
def test_the_commands_filters_flags_and_environment_hold(project):
    package(
        project,
        "a",
        """
        var colour = flag.String("colour", "", "")
        func TestOne(t *testing.T) {
            t.Run("in", func(t *testing.T) {
                if !testing.Short() || *colour != "red" || os.Getenv("MINE") != "a b" ||
                    os.Getenv("GOFLAGS") != "-short" { t.Fatal(os.Getenv("GOFLAGS")) }
                t.Fatal("as it should")
            })
            t.Run("out", func(t *testing.T) { t.Fatal("filtered") })
        }
        func TestOneMore(t *testing.T) { t.Fatal("filtered") }
        func TestTwo(t *testing.T) { t.Run("slow", func(t *testing.T) { t.Fatal("skipped") }) }
        func TestTwoSkipped(t *testing.T) { t.Fatal("skipped") }
        """,
        "flag os",
    )
    command = (
        "cd a && MINE='a b' GOFLAGS=-short go test -vet off -run 'One$/in|Two' "
        "-skip 'Skipped|Two/slow' . -args -colour red"
    )
    done = run(project, command).expect("failed", passed=1, failed=1)
    assert failures(done)["a.TestOne"].endswith("as it should\nfailed: TestOne/in")
    again = project.shell(done.reproduce)
    assert "as it should" in again.stdout
    assert "filtered" not in again.stdout


@slow
def test_a_cached_pass_is_never_replayed_and_a_wrapper_needs_no_arguments(project):
    body = 'if exec.Command("test", "-e", "broken").Run() == nil { t.Fail() }'
    package(project, "a", f"func TestA(t *testing.T) {{ {body} }}", "os/exec")
    project.write("test.sh", "#!/bin/sh\ngo test -vet=off ./...\n")
    assert project.shell("./test.sh").returncode == 0
    project.write("a/broken", "")
    run(project, "./test.sh", framework="go").expect("failed", failed=1)


@slow
def test_test_main_may_print_and_its_exit_code_counts(project):
    main = 'func TestMain(m *testing.M) { fmt.Print("starting..."); m.Run(); %s }\n'
    test = "func TestFirst(t *testing.T) { ran = true }\nvar ran bool"
    package(project, "a", main % "if ran { os.Exit(3) }" + test, "fmt os")
    package(project, "b", main % "" + test, "fmt")
    done = run(project).expect("failed", passed=2)
    assert done.errors == "example.com/shop/a exited with code 3, which no result explains"


@slow
def test_every_round_of_count_must_pass(project):
    text = "var n int\nfunc TestThird(t *testing.T) { if n++; n == 3 { t.Fail() } }\n"
    package(project, "a", text + "func TestGood(t *testing.T) { t.Parallel() }")
    run(project, "go test -vet=off -count 3 ./a").expect("failed", passed=1, failed=1)


@slow
@pytest.mark.parametrize(
    ("deed", "charged"),
    [('panic("mine")', True), ("os.Exit(3)", False), ("syscall.Exit(0)", False)],
)
def test_a_crash_among_parallel_tests_blames_no_other(project, deed, charged):
    text = f"""
        var _, _ = os.Exit, syscall.Exit
        var started = make(chan bool)
        func TestInnocent(t *testing.T) {{ t.Parallel(); close(started); time.Sleep(time.Second) }}
        func TestGuilty(t *testing.T) {{
            t.Parallel()
            select {{ case <-started: case <-time.After(time.Second): }}
            {deed}
        }}
        """
    package(project, "a", text, "os syscall time")
    done = run(project, "go test -vet=off -parallel 2 ./a", retries=0)
    done.expect("failed", passed=1, failed=1)
    assert list(failures(done)) == ["a.TestGuilty"]
    assert ("in parallel" in done.errors) != charged


@slow
def test_failfast_takes_no_pass_from_a_test_whose_subtests_it_left_out(project):
    text = """
        func TestHidden(t *testing.T) { t.Parallel(); t.Run("x", func(t *testing.T) { t.Fail() }) }
        func TestFlake(t *testing.T) { if once("flake") { t.Fail() } }
        """
    package(project, "a", ONCE + text, "os")
    done = run(project, "go test -vet=off -failfast ./a")
    assert done.record["verdict"] == "failed"
    assert "passed" not in [attempt[1] for attempt in done.attempts("TestHidden")]
    assert "fail-fast" in done.record["stoppedBecause"]


@slow
def test_gos_own_timeout_is_charged_to_the_test_that_hangs(project):
    text = "func TestHangs(t *testing.T) { time.Sleep(time.Hour) }\nfunc TestAfter(t *testing.T) {}"
    package(project, "a", text, "time")
    done = run(project, "go test -vet=off -timeout 3s ./a", retries=0)
    done.expect("failed", passed=1, failed=1)
    assert failures(done)["a.TestHangs"].startswith("panic: test timed out after 3s")


@slow
def test_more_names_than_one_argument_holds(project):
    tests = [f"func Test{'Long' * 50}{n}(t *testing.T) {{}}\n" for n in range(1000)]
    package(project, "a", "".join(tests))
    run(project).expect("passed", passed=1000)


@slow
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("go test -vet=off -bench . ./a", "-bench does more than run tests"),
        ("go test -exec env ./a", "-exec"),
        ("go test -vet=off ./... 2>&1 | wc -l", "hides go test's output"),
        ("env -u GOFLAGS go test -vet=off ./a", "ran the tests by itself"),
    ],
)
def test_a_command_that_cannot_be_followed_is_refused(project, command, reason):
    package(project, "a", "func TestA(t *testing.T) {}")
    assert reason in run(project, command).expect("incomplete").errors


@slow
def test_gotestsum_is_recognised(project):
    use_tool(project, "gotestsum", "gotestsum")
    package(project, "a", ONCE + 'func TestA(t *testing.T) { if once("a") { t.Fail() } }', "os")
    done = run(project, "gotestsum --rerun-fails --packages ./... -- -vet=off")
    done.expect("passed", passed=1, flaky=1)


@slow
def test_coverage_gathers_in_a_folder(project):
    shutil.copytree(ROOT / "examples" / "go", project.folder, dirs_exist_ok=True)
    command = 'go test -cover ./... -args -test.gocoverdir="$PWD/counters"'
    run(project, command, setup="mkdir -p counters").expect("passed", passed=3)
    assert "100.0%" in project.shell("go tool covdata percent -i counters").stdout


@slow
@pytest.mark.plain_build
def test_gos_library_counts_the_same_as_bare(project):
    (project.folder / "go.mod").unlink()  # Its version would turn on old behaviour in the library.
    command = f"CGO_ENABLED=0 go test -count=1 -p 1 -short -vet=off -json {GO_LIBRARY}"
    words = {"pass": "passed", "skip": "skipped", "fail": "failed"}
    bare = Counter(
        (f"{event['Package']}.{event['Test']}", words[event["Action"]])
        for event in json_lines(project.shell(command).stdout)
        if event["Action"] in words and "/" not in event.get("Test", "/")
    )
    assert bare.total() > 600
    for shards in (1, 4):
        done = run(project, command, shards=shards)
        assert done.record["verdict"] == "passed", done
        assert Counter((event["test"], event["outcome"]) for event in done.events) == bare


@slow
def test_a_package_whose_test_main_silences_it_still_fails(project):
    package(project, "a", "func TestGood(t *testing.T) {}")
    main = "func TestMain(m *testing.M) { os.Stdout, _ = os.Open(os.DevNull); os.Exit(m.Run()) }"
    package(project, "b", f"{main}\nfunc TestBad(t *testing.T) {{ t.Fail() }}", imports="os")
    assert "shop/b" in run(project).expect("failed", passed=1).errors


@slow
def test_a_test_may_leave_standard_output_replaced_and_make_may_add_flags(project):
    swap = "func TestSwaps(t *testing.T) { _, w, _ := os.Pipe(); os.Stdout = w; w.Close() }"
    package(project, "a", swap, imports="os")
    project.write("Makefile", "GOFLAGS += -vet=off\ntest:\n\tgo test $(GOFLAGS) ./...\n")
    run(project, "make test", framework="go").expect("passed", passed=1)


@pytest.mark.parametrize("rest", ["&& git diff --exit-code", "; test ! -e dirty", "\nls"])
def test_a_step_that_would_come_before_the_tests_is_refused(project, rest):
    assert "goes on after" in run(project, f"go test ./... {rest}").expect("incomplete").errors


@slow
def test_the_end_of_a_loop_or_a_comment_is_no_later_step(project):
    package(project, "a", "func TestGood(t *testing.T) {}")
    command = (
        "for d in a; do (cd $d && go test -vet=off -run 'Good|x;y' 2>&1) || exit 1; done # a; b"
    )
    run(project, command).expect("passed", passed=1)


@slow
def test_shards_and_retries_share_one_link_and_leave_nothing(project, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    project.env["TMPDIR"] = str(temporary)
    package(project, "a", ONCE + 'func TestA(t *testing.T) { if once("a") { t.Fail() } }', "os")
    package(project, "b", "func TestB(t *testing.T) {}")
    # With -v the linker prints its HEADER line.
    done = run(project, "go test -vet=off -ldflags=-v ./...", shards=2)
    done.expect("passed", passed=2, flaky=1)
    logs = project.assay("runs", "logs").stdout
    assert (logs.count("-ldflags=-v"), logs.count("HEADER = ")) == (3, 2)
    assert list(temporary.iterdir()) == []


@slow
def test_shards_that_build_differently_share_no_program(project):
    same = 'if built != os.Getenv("ASSAY_SHARD_INDEX") { t.Fatal(built) }'
    for name in "ab":
        package(project, name, f"var built string\nfunc TestIt(t *testing.T) {{ {same} }}", "os")
    flags = " ".join(f"-X example.com/shop/{name}.built=$ASSAY_SHARD_INDEX" for name in "ab")
    done = run(project, f'go test -vet=off -ldflags="{flags}" ./...', shards=2, retries=0)
    done.expect("passed", passed=2)
