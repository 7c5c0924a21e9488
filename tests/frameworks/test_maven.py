"""What is particular to JUnit under Maven. Each start is slow, so one project holds many traps."""

import re
import shutil

import pytest
from support.frameworks.base import case
from support.frameworks.maven import (
    MVN,
    Maven,
    lay_out_build,
    use_installed_repository,
    write_class,
)
from support.program import ROOT

pytestmark = pytest.mark.slow

KINDS = """class KindsTest {
  @Test void plain() {}
  @Test @Disabled void disabled() {}
  @Test @Tag("slow") void tagged() { fail(); }
  @ParameterizedTest @ValueSource(ints = {1, 2}) void odd(int n) { assertEquals(1, n % 2); }
  @TestFactory java.util.List<DynamicTest> made() {
    return java.util.List.of(DynamicTest.dynamicTest("one", () -> {}));
  }
  @Nested class Inner { @Test void deep() {} }
}"""


def surefire(configuration):
    return (
        "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>"
        f"<configuration>{configuration}</configuration></plugin></plugins></build>"
    )


def outcomes(run):
    return {event["test"].removeprefix("shop."): event["outcome"] for event in run.events}


@pytest.mark.parametrize("versions", ["oldest", "newest"])
def test_each_kind_of_test_under_the_commands_own_tags(project, versions):
    lay_out_build(project, {"a": ""})
    use_installed_repository(project, versions)
    write_class(project, "a", KINDS)
    project.suite(command=f"{MVN} test -P{versions} -DexcludedGroups=slow", retries=0, shards=1)
    run = project.run()
    assert (run.record["verdict"], run.errors) == ("failed", "")
    assert outcomes(run) == {
        "KindsTest.plain": "passed",
        "KindsTest.disabled": "skipped",
        "KindsTest.odd(int)[1]": "passed",
        "KindsTest.odd(int)[2]": "failed",
        "KindsTest.made()[1]": "passed",
        "KindsTest$Inner.deep": "passed",
    }


def test_shards_share_a_clean_build_of_modules_that_configure_surefire_against_them(project):
    contrary = (
        "<testFailureIgnore>false</testFailureIgnore><failIfNoTests>true</failIfNoTests>"
        "<forkCount>2</forkCount><reuseForks>false</reuseForks>"
        "<excludes><exclude>**/LeftOutTest.java</exclude></excludes>"
        "<systemPropertyVariables><town>Oslo</town></systemPropertyVariables>"
        "<additionalClasspathElements><e>extra</e></additionalClasspathElements>"
    )
    uses_a = (
        "<dependencies><dependency><groupId>com.example</groupId><artifactId>a</artifactId>"
        "<version>1.0</version></dependency></dependencies>"
    )
    lay_out_build(project, {"a": surefire(contrary), "b": uses_a})
    project.write("a/src/main/java/lib/Tax.java", "package lib; public class Tax {}")
    project.write("a/target/surefire-reports/TEST-Stale.xml", "<testsuite><testcase name='x'/>")
    write_class(project, "a", "class BadTest { @Test void bad() { fail(); } }")
    write_class(project, "a", "class LeftOutTest { @Test void out() { fail(); } }")
    town = 'assertEquals("Oslo", System.getProperty("town"));'
    write_class(project, "a", f"class TownTest {{ @Test void town() {{ {town} }} }}")
    write_class(project, "b", "class UserTest { @Test void uses() { new lib.Tax(); } }")
    write_class(project, "b", "class CartIT { @Test void whole() { fail(); } }")
    project.write("mvnw", f'#!/bin/sh\nexec {MVN} "$@"\n')
    project.suite(command="./mvnw clean verify -Pfailsafe", shards=2, retries=0)
    run = project.run()
    assert (run.record["verdict"], run.errors) == ("failed", "")
    assert outcomes(run) == {
        "BadTest.bad": "failed",
        "TownTest.town": "passed",
        "UserTest.uses": "passed",
        "CartIT.whole": "failed",
    }
    assert "-Dit.test=shop.CartIT#whole" in run.summary
    assert project.assay("runs", "logs").stdout.count("[INFO] Deleting") == 1


def test_surefires_reruns_are_flakes_and_an_ignored_failure_still_fails(project):
    maven = Maven(project).given(
        case("flake", "fail", "fail", "pass"),
        case("bad", "fail"),
        case("good"),
        command=f"{MVN} test -Dsurefire.rerunFailingTestsCount=2 -Dmaven.test.failure.ignore",
        retries=0,
        shards=1,
    )
    maven.run().expect("failed", passed=2, flaky=1, failed=1)
    assert sorted(maven.ran()) == ["bad"] * 3 + ["flake"] * 3 + ["good"]


def test_failures_around_a_class_are_never_lost(project):
    lay_out_build(project, {"a": ""})
    for text in (
        "class SetUpTest { @BeforeAll static void up() { fail(); } @Test void t() {} }",
        "class TearDownTest { @AfterAll static void down() { fail(); } @Test void t() {} }",
        "@Disabled class OffTest { @Test void t() {} }",
        'class SourceTest { @ParameterizedTest @MethodSource("absent") void t(int n) {} }',
        "class NotChosenTest { @Test void t() { fail(); } }",
    ):
        write_class(project, "a", text)
    project.suite(command=f"{MVN} test '-Dtest=S*,TearDownTest#t,Off*'", retries=0, shards=1)
    run = project.run()
    assert run.record["verdict"] == "failed"
    assert outcomes(run) == {
        "SetUpTest.t": "failed",
        "TearDownTest.t": "passed",
        "OffTest.t": "skipped",
        "SourceTest.t(int)": "failed",
    }
    assert "shop.TearDownTest failed outside its tests" in run.errors


def test_fail_never_hides_neither_an_exit_after_the_last_test_nor_a_compile_error(project):
    lay_out_build(project, {"a": ""})
    leave = "@AfterAll static void down() { System.exit(0); }"
    write_class(project, "a", f"class ExitTest {{ {leave} @Test void t() {{}} }}")
    project.suite(command=f"{MVN} --fail-never test", retries=0, shards=1)
    assert "JVM ended early" in project.run().expect("failed", passed=1).errors

    write_class(project, "a", "class BrokenTest { not Java }")
    assert "compiler" in project.run().expect("failed").errors


def test_skip_tests_is_empty(project):
    Maven(project).given(case("a"), command=f"{MVN} test -DskipTests").run().expect("empty")


def test_a_surefire_that_is_too_old_is_refused(project):
    use_installed_repository(project, "too-old")
    run = Maven(project).given(case("a"), command=f"{MVN} test -Ptoo-old", shards=1).run()
    assert "m0/pom.xml cannot be listed" in run.expect("incomplete").errors


def test_deploy_is_refused(project):
    project.suite(command="mvn deploy")
    assert "use `verify`" in project.run().expect("incomplete").errors


def test_the_example_runs(project):
    use_installed_repository(project)
    shutil.copytree(ROOT / "examples/maven", project.folder, dirs_exist_ok=True)
    project.run("--", "mvn", "--batch-mode", "test").expect("passed", passed=3)


@pytest.mark.plain_build
def test_commons_cli_counts_as_it_does_bare(project):
    lay_out_build(project, {"a": ""})
    use_installed_repository(project, "commons-cli")
    command = f"{MVN} test -Pcommons-cli"
    totals = r"Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)\n"
    tests, failures, errors, skipped = map(
        int, re.findall(totals, project.shell(command).stdout)[-1]
    )
    assert tests > 500
    for shards in (1, 4):
        project.suite(command=command, shards=shards, retries=0)
        run = project.run()
        counts = [run.record["counts"][key] for key in ("tests", "failed", "skipped", "missing")]
        assert (counts, run.errors) == ([tests, failures + errors, skipped, 0], "")
