"""What the trace alone sees, for a command that starts no framework."""

import os
import shutil
import socket
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from support.program import BIN, DEBIAN_PYTHON, Project, lacking, wait_until
from support.reuse import ReusingSuite
from support.services import free_ports


@pytest.fixture
def project(tmp_path):
    """It has room beside it, for what lies outside the source tree."""
    (tmp_path / "one" / "tree").mkdir(parents=True)
    with closing(Project(tmp_path / "one" / "tree")) as project:
        yield project


def python(code):
    return f"{DEBIAN_PYTHON} -IS -c '{code}'"


def suite_for(project, command, before=""):
    done = project.shell(f"echo good >data; mkdir folder; {before}")
    assert done.returncode == 0, done.stderr
    return ReusingSuite(project, command, report="none")


BAD = "echo bad >data"
# What is set up, the test, and a change that breaks it.
CHANGES = {
    "content": ("", "grep -q good data", BAD),
    "same size and time": (
        "",
        "grep -q good data",
        "cp -p data old; echo evil >data; touch -r old data",
    ),
    "size alone": ("", "test -s data", ": >data"),
    "deleted": ("", "test -r data", "rm data"),
    "added": ("", "! test -e folder/lock", "touch folder/lock"),
    "listing": ("", '[ -z "$(ls folder)" ]', "touch folder/new"),
    "deep listing": ("mkdir folder/a", '[ -z "$(find folder -type f)" ]', "touch folder/a/new"),
    "permission": ("cp /bin/true tool", "./tool", "chmod -x tool"),
    "program": ("cp /bin/true tool", "./tool", "cp /bin/false tool"),
    "interpreter": (
        'cp /bin/true shell; echo "#!$PWD/shell" >tool; chmod +x tool',
        "./tool",
        "cp /bin/false shell",
    ),
    "earlier on the path": ("", "PATH=folder:$PATH env true", "cp /bin/false folder/true"),
    "link's target": ("ln -s data link", "grep -q good link", BAD),
    "link's text": (
        "cp data copy; ln -s data link",
        "readlink link | grep -q data",
        "ln -sf copy link",
    ),
    "dots after a link": (
        "mkdir folder/inner; cp data folder; ln -s folder/inner link",
        "grep -q good link/../data",
        "echo bad >folder/data",
    ),
    "own link": ("", 'ln -s "$PWD" "$TEST_TMPDIR/l" && grep -q good "$TEST_TMPDIR/l/data"', BAD),
    "own copy": ("", 'cp data "$TEST_TMPDIR/c" && grep -q good "$TEST_TMPDIR/c"', BAD),
    "other folder": ("", "cd folder && grep -q good ../data", BAD),
    "by descriptor": (
        "",
        python(
            'import os; assert b"good" in os.read(os.open("data", 0, dir_fd=os.open(".", 0)), 9)'
        ),
        BAD,
    ),
    "through proc": ("", "grep -q good /proc/self/cwd/data", BAD),
    "thread": (
        "",
        python(
            "from concurrent.futures import ThreadPoolExecutor as P; "
            'assert "good" in P().submit(lambda: open("data").read()).result()'
        ),
        BAD,
    ),
    "daemon": (
        "",
        'mkfifo "$TEST_TMPDIR/f"; (setsid sh -c \'sleep 0.05; cat data >"$TEST_TMPDIR/f"\' &); '
        'grep -q good "$TEST_TMPDIR/f"',
        BAD,
    ),
    "outside the tree": ("cp data ../data", "grep -q good ../data", "echo bad >../data"),
    "opened for both": ("", "grep -q good <>data", BAD),
    "folder to write in": ("", "echo made >folder/made && rm folder/made", "rmdir folder"),
    "must not exist": ("", "mkdir new && rmdir new", "touch new"),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_to_what_a_command_used_runs_it_again(project, kind):
    before, command, change = CHANGES[kind]
    suite = suite_for(project, command, before).prime()
    project.write("unrelated", "")
    assert suite.run().reused
    assert project.shell(change).returncode == 0
    suite.fails_as_the_plain_command_does()


def test_what_build_makes_counts_by_its_content(project):
    project.write("source", "good\nnote\n")
    build = "head -n 1 source >made"
    suite = ReusingSuite(project, "grep -q good made", report="none", build=build).prime()
    project.write("source", "good\nanother note\n")
    assert suite.run().reused
    project.write("source", "bad\n")
    suite.run().expect("failed", failed=1)


def test_what_setup_leaves_in_the_shards_folder_counts(project):
    project.write("source", "good")
    command, setup = 'grep -q good "$TEST_TMPDIR/x"', 'cp source "$TEST_TMPDIR/x"'
    suite = ReusingSuite(project, command, report="none", setup=setup).prime()
    project.write("source", "bad")
    suite.run().expect("failed", failed=1)


def test_each_variable_counts_unless_it_is_ignored_or_names_the_job(project):
    reuse = {"audit": "0%", "ignoreEnv": ["NOISE_*"]}
    suite = ReusingSuite(project, 'test -z "$STRICT"', report="none", reuse=reuse).prime()
    project.env |= {"NOISE_LEVEL": "3", "GITHUB_RUN_ID": "7", "SHLVL": "9"}
    assert suite.run().reused
    project.env["STRICT"] = "1"
    run = suite.fails_as_the_plain_command_does()
    assert "because the variable STRICT changed" in run.summary
    assert "reuse.ignoreEnv" in run.summary


def test_a_file_that_is_edited_while_the_test_runs_is_not_taken_for_what_it_read(project):
    # The trace does not look into __pycache__.
    wait = "touch __pycache__/read; until test -e __pycache__/go; do sleep 0.01; done"
    suite = suite_for(project, f"grep -q good data && {{ {wait}; }}", "mkdir __pycache__")
    running = project.start("run")
    wait_until((project.folder / "__pycache__/read").exists)
    project.write("data", "bad")
    project.write("__pycache__/go", "")
    assert running.wait() == 0
    suite.fails_as_the_plain_command_does()


def test_files_that_a_reused_test_wrote_are_there_for_what_follows(project):
    command = "mkdir -p out/deep && cp data out/deep/report && chmod 700 out/deep/report"
    suite = suite_for(project, command)
    assert suite.run().ran
    shutil.rmtree(project.folder / "out")
    assert suite.run().reused
    assert project.lines("out/deep/report") == ["good"]
    assert (project.folder / "out/deep/report").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("echo more >>data", "it changes data, which is not its own"),
        ("ln data hard && rm hard", "it uses data, which was changed while tests ran"),
        ("sed -i s/x/y/ data", "it uses data, which was changed while tests ran"),
        (
            python("import ctypes; ctypes.CDLL(None).syscall(425, 0, 0)"),
            "it uses io_uring, which hides what it reads",
        ),
    ],
)
def test_what_cannot_be_repeated_or_seen_always_runs(project, command, why):
    suite = suite_for(project, command)
    assert suite.run().ran
    run = suite.run()
    assert run.ran
    assert why in run.summary


def test_a_test_that_reaches_another_server_is_never_reused(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        suite = suite_for(
            project, python(f'import socket; socket.create_connection(("127.0.0.1", {port}))')
        )
        assert suite.run().ran
        assert f"it reaches 127.0.0.1:{port}, outside its own processes" in suite.run().summary
    run = suite.fails_as_the_plain_command_does()
    assert "likely not the change's fault" in run.summary
    (failed,) = project.ask("runs", "show", "--tests")[-1:]
    assert failed["ranNoChangedCode"]


def test_a_unix_socket_of_another_program_counts_too(project):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(f"\0assay-test-{os.getpid()}")
        server.listen()
        code = (
            f'import socket; socket.socket(socket.AF_UNIX).connect("\\0assay-test-{os.getpid()}")'
        )
        suite = suite_for(project, python(code))
        assert suite.run().ran
        assert suite.run().ran


def test_a_test_with_a_server_of_its_own_is_reused(project):
    code = (
        'import os, socket; s = socket.create_server(("127.0.0.1", 0)); '
        "os.fork() or (socket.create_connection(s.getsockname()), os._exit(0)); s.accept()"
    )
    suite_for(project, python(code)).prime()


def test_a_test_that_found_no_server_runs_once_there_is_one(project):
    (port,) = free_ports(1)
    code = f'import socket; assert socket.socket().connect_ex(("127.0.0.1", {port}))'
    suite = suite_for(project, python(code)).prime()
    with socket.create_server(("127.0.0.1", port)):
        suite.fails_as_the_plain_command_does()


def test_a_fresh_checkout_at_another_path_reuses_unless_what_lies_beside_it_differs(
    project, tmp_path
):
    command = 'grep -q good "$PWD/data" && ! grep -qs bad ../beside'
    suite = suite_for(project, command).prime()
    moved = suite.copy_to(tmp_path / "two" / "deeper" / "checkout")
    assert moved.run().reused
    (tmp_path / "two" / "deeper" / "beside").write_text("bad")
    moved.fails_as_the_plain_command_does()


def test_where_tracing_is_not_possible_tests_run_and_the_summary_says_why(project):
    """The inner run is under the outer one's filter, and a process can have only one listener."""
    project.write(
        "inner/assay.yaml", "suites: {unit: {command: 'true', report: none, reuse: true}}"
    )
    run = f"{BIN}/assay run >>../said"
    ReusingSuite(project, f"cd inner && {run} && {run}", report="none").run().expect(
        "passed", passed=1
    )
    said = "\n".join(project.lines("said"))
    assert said.count("nothing is reused or stored, since tests cannot be traced here") == 2
    assert "1 reused" not in said


def test_it_needs_no_root():
    if os.geteuid() != 0:
        pytest.skip("every other test has shown that")
    if not shutil.which("setpriv"):
        lacking("setpriv")
    with tempfile.TemporaryDirectory() as folder, closing(Project(Path(folder))) as project:
        for program in ("assay", "assay-runner"):
            shutil.copy(BIN / program, folder)
        project.write("data", "good")
        project.suite(command="grep -q good data", report="none", reuse=True)
        project.folder.chmod(0o777)
        run = f"setpriv --reuid 65534 --regid 65534 --clear-groups env HOME={folder} ./assay run"
        assert "1 reused" not in project.shell(run).stdout
        assert "1 passed [1 reused]" in project.shell(run).stdout
        project.write("data", "bad")
        assert project.shell(run).returncode == 1


def test_a_failure_is_not_excused_where_the_change_set_a_variable_or_upgraded_a_package(project):
    project.write("../package", "good")
    command = 'test -z "$STRICT" && grep -q good ../package'
    ReusingSuite(project, command, report="none").prime()
    run = ReusingSuite(project, command, report="none", env={"STRICT": "1"}).run()
    assert "because the suite's variable STRICT changed" in run.expect("failed", failed=1).summary
    assert "likely not" not in run.summary
    project.write("../package", "bad")
    run = ReusingSuite(project, command, report="none").fails_as_the_plain_command_does()
    assert "likely not" not in run.summary
