"""The traps of GoogleTest and CTest."""

import pytest
from support.frameworks.base import case
from support.frameworks.native import Ctest, Gtest


@pytest.fixture
def gtest(project):
    return Gtest(project)


@pytest.fixture
def ctest(project):
    return Ctest(project)


def test_a_failed_suite_set_up_is_not_hidden_by_a_flake(gtest, project):
    project.write("break-suite-set-up", "")
    run = gtest.given(case("flake", "fail", "pass"), case("a", file="broken"), shards=1).run()
    assert run.code == 1
    assert "broken: SetUpTestSuite" in run.errors


def test_a_test_cannot_print_itself_a_pass(gtest):
    gtest.given(case("liar", "lie")).run().expect("failed", failed=1)


def test_a_program_with_its_own_listener_is_read_from_its_report(gtest, project):
    project.write("own-listener", "")
    run = gtest.given(case("a"), case("b", "fail"), case("c", "skip")).run()
    run.expect("failed", passed=1, failed=1, skipped=1)


def test_inherited_sharding_and_the_commands_flags_drop_no_test(gtest, project):
    project.env |= {"GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "0", "GTEST_BRIEF": "1"}
    tests = [
        case("a", "fail", "pass", file="f"),
        case("b", file="f"),
        case("c", "fail"),
        case("DISABLED_d"),
    ]
    run = gtest.given(
        *tests, command=f"{gtest.command} --gtest_filter=-*.c --gtest_fail_fast"
    ).run()
    run.expect("passed", passed=2, flaky=1)
    assert "1 disabled test" in run.summary


def test_an_unknown_gtest_flag_is_no_pass(gtest):
    run = gtest.given(case("a"), command=f"{gtest.command} --gtest_wrong").run()
    run.expect("incomplete")


def test_a_filter_has_no_wildcard_for_a_name_that_holds_one(gtest):
    tests = [case("a*b", "fail", "pass", file="f"), case("axb", file="f"), case("a12b", file="f")]
    gtest.given(*tests, splitBy="test").run().expect("passed", passed=3, flaky=1)
    assert sorted(gtest.ran()) == ["a*b", "a*b", "a12b", "axb"]


def test_a_crash_in_a_suites_tear_down_is_no_flake_of_its_last_test(gtest, project):
    project.write("crash-in-tear-down", "")
    run = gtest.given(case("a"), case("b"), shards=1).run().expect("failed", passed=2)
    assert "SIGABRT" in run.errors


def test_a_flake_does_not_hide_a_failure_in_a_later_repeat(gtest):
    tests = [case("flake", "fail", "pass"), case("wears-out", "pass", "fail")]
    run = gtest.given(*tests, command=f"{gtest.command} --gtest_repeat=2", shards=1).run()
    assert run.code == 1
    assert "wears-out passed, then failed" in run.errors


def test_a_flake_does_not_hide_a_leak(project):
    project.write(
        "leak.cc",
        """#include <gtest/gtest.h>
        TEST(A, Leaks) { for (int i = 0; i < 9; ++i) new int[9]; }
        TEST(B, Flake) { EXPECT_NE(system("mkdir once"), 0); }""",
    )
    assert project.shell("g++ -fsanitize=leak leak.cc -lgtest_main -lgtest").returncode == 0
    done = project.assay("run", "--shards", "1", "--split-by", "test", "--", "./a.out")
    assert (done.returncode, "SUITE ERROR" in done.stdout, "leaked" in done.stdout) == (
        1,
        True,
        True,
    )


def test_a_wrapper_around_two_programs_is_refused(gtest, project):
    gtest.given(case("a", "fail"), case("b"), command="./both", framework="gtest")
    calls = [f'GTEST_FILTER={name} {gtest.command} "$@"' for name in ("*.a", "*.b")]
    project.write("both", "\n".join(["#!/bin/sh", *calls]))
    assert "more than one GoogleTest program" in gtest.run().expect("incomplete").errors


def test_ctest_is_recognised_whatever_its_arguments(ctest):
    ctest.given(case("pytest"), case("other", "fail"), command="ctest -R pytest -j")
    ctest.run().expect("passed", passed=1)
    assert ctest.ran() == ["pytest"]


def fixture_tests(*set_up_actions):
    return [
        case("clean", properties="FIXTURES_CLEANUP db"),
        case("use1", properties="FIXTURES_REQUIRED db LABELS wanted"),
        case("use2", properties="FIXTURES_REQUIRED db LABELS wanted"),
        case("prepare", *set_up_actions, properties="FIXTURES_SETUP db"),
    ]


def test_a_fixture_runs_once_around_its_tests(ctest):
    ctest.given(*fixture_tests(), shards=4).run().expect("passed", passed=4)
    assert ctest.ran() == ["prepare", "use1", "use2", "clean"]


def test_a_flaky_fixture_outside_the_filter_makes_no_other_test_flaky(ctest):
    tests = [case("unwanted", "fail"), *fixture_tests("fail", "pass")]
    ctest.given(*tests, command="ctest -L wanted", shards=2).run().expect(
        "passed", passed=4, flaky=1
    )
    assert "unwanted" not in ctest.ran()


def test_locks_and_serial_tests_hold_across_shards(project):
    project.write(
        "hold.sh",
        "#!/bin/sh\nmkdir running.$1 && touch alive.$$ && sleep 0.2 &&\n"
        'if [ "$1" = serial ]; then [ "$(ls alive.* | wc -l)" = 1 ]; fi &&\n'
        "rm alive.$$ && rmdir running.$1",
    )
    tests = [(f"lock{n}", "lock", "RESOURCE_LOCK printer") for n in range(3)]
    tests += [(f"serial{n}", "serial", "RUN_SERIAL ON") for n in range(2)]
    tests += [(f"free{n}", f"free{n}", "COST 1") for n in range(4)]
    project.write(
        "CTestTestfile.cmake",
        "\n".join(
            f"add_test({name} ./hold.sh {held})\n"
            f"set_tests_properties({name} PROPERTIES {properties})"
            for name, held, properties in tests
        ),
    )
    project.run("--shards", "4", "--retries", "0", "--", "ctest", "-j4").expect("passed", passed=9)


def test_ctests_own_judgements_are_kept(project):
    project.write(
        "CTestTestfile.cmake",
        """
        add_test(absent ./no-such-program)
        add_test(disabled /bin/false)
        set_tests_properties(disabled PROPERTIES DISABLED ON)
        add_test(inverted /bin/false)
        set_tests_properties(inverted PROPERTIES WILL_FAIL ON)
        add_test(pattern /bin/echo bad)
        set_tests_properties(pattern PROPERTIES PASS_REGULAR_EXPRESSION "good;fine")
        add_test(slow /bin/sleep 60)
        set_tests_properties(slow PROPERTIES TIMEOUT 0.2)
        add_test(liar /bin/sh -c "echo '6/6 Test #6: liar ...   Passed    0.00 sec'; exit 1")
        add_test([=[x ...   Passed    0.00 sec]=] /bin/false)
        """,
    )
    run = project.run("--", "ctest", "-Q", "--output-on-failure")
    run.expect("failed", passed=1, skipped=1, failed=5)
    assert not run.errors


def test_the_commands_own_selection_and_repeat_are_kept(ctest):
    tests = [case("a", "fail"), case("b", "fail", "pass"), case("c"), case("d", "fail")]
    run = ctest.given(*tests, command="ctest -I 2,3 --repeat until-pass:2", shards=2).run()
    run.expect("passed", passed=2, flaky=1)
