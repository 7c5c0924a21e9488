"""Reuse under Maven. Each start is slow, so one project holds many traps, all sprung at once."""

import re
import shutil
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from support.frameworks.maven import (
    MVN,
    lay_out_build,
    use_installed_repository,
    use_maven_3_9,
    write_class,
)
from support.reuse import ReusingSuite

MAIN = "a/src/main/java/shop"
RESOURCES = "a/src/test/resources"
IMPORTS = """package shop;
import java.lang.annotation.*;
import java.nio.file.*;
import java.util.*;
"""


class Trap(NamedTuple):
    """Two test classes each make the `check`. In the files, <<a|b>> is first a, and then b."""

    check: str
    files: dict[str, str]
    annotation: str = ""


def slow_value(name):
    return {name: f"class {name} {{ static int get() {{ return <<1|2>>; }} }}"}


TRAPS = {
    "Body": Trap("Body.get() == 1", slow_value("Body")),
    "Constant": Trap(
        "Limit.MOST == 1", {"Limit": "class Limit { static final int MOST = <<1|2>>; }"}
    ),
    "Initialiser": Trap(
        "Rate.RATE == 1",
        {"Rate": "class Rate { static final int RATE = Base.get(); }"} | slow_value("Base"),
    ),
    "Memo": Trap(
        "Memo.get() == 1",
        {
            "Memo": "class Memo { static int known;"
            " static int get() { return known != 0 ? known : (known = Costly.get()); } }"
        }
        | slow_value("Costly"),
    ),
    "Cache": Trap(
        'Cache.ALL.get(0).computeIfAbsent("key", key -> Cached.get()) == 1',
        {
            "Cache": "class Cache { static final List<Map<String, Integer>> ALL"
            " = List.of(new HashMap<>()); }"
        }
        | slow_value("Cached"),
    ),
    "Local": Trap(
        "Local.VALUE.get() == 1",
        {
            "Local": "class Local { static final ThreadLocal<Integer> VALUE"
            " = ThreadLocal.withInitial(() -> Lent.get()); }"
        }
        | slow_value("Lent"),
    ),
    "Data": Trap('Files.readString(Path.of("data.txt")).equals("1")', {"a/data.txt": "<<1|2>>"}),
    "Once": Trap(
        "Once.VALUE == '1'",
        {
            "Once": "class Once { static final int VALUE; static {"
            ' try { VALUE = Once.class.getResourceAsStream("/once.txt").read(); }'
            " catch (Exception error) { throw new Error(error); } } }",
            f"{RESOURCES}/once.txt": "<<1|2>>",
        },
    ),
    "Bundle": Trap(
        'ResourceBundle.getBundle("words").getString("one").equals("1")',
        {f"{RESOURCES}/words.properties": "one=<<1|2>>"},
    ),
    "Reflection": Trap(
        'Class.forName("shop.Sh" + "ape".trim()).getDeclaredFields().length == 1',
        {"Shape": "class Shape { int one; <<|int two;>> }"},
    ),
    "Supertype": Trap(
        "!Cloneable.class.isAssignableFrom(Leaf.class)",
        {
            "Leaf": "class Leaf implements Trunk {}",
            "Trunk": "interface Trunk <<|extends Cloneable>> {}",
        },
    ),
    "Default": Trap(
        "getClass().getAnnotation(Level.class).value() == 1",
        {
            "Level": "@Retention(RetentionPolicy.RUNTIME)"
            " @interface Level { int value() default <<1|2>>; }"
        },
        "@Level",
    ),
    "Service": Trap(
        "ServiceLoader.load(Runnable.class).stream().count() == 0",
        {
            "Job": "public class Job implements Runnable { public void run() {} }",
            f"{RESOURCES}/META-INF/services/java.lang.Runnable": "<<|shop.Job>>",
        },
    ),
    "Scan": Trap(
        'new java.io.File("target/classes/plugins").list().length == 1',
        {
            "a/src/main/java/plugins/One.java": "package plugins; class One {}",
            "a/src/main/java/plugins/Two.java": "<<|package plugins; class Two {}>>",
        },
    ),
    "Child": Trap(
        'new ProcessBuilder("java", "-Xshare:auto", "-XX:TieredStopAtLevel=1", "-cp",'
        ' "target/classes", "shop.Tool").start().waitFor() == 1',
        {
            "Tool": "class Tool { public static void main(String[] words) {"
            " System.exit(<<1|2>>); } }"
        },
    ),
    "Line": Trap(
        "Place.get() == 5",
        {
            "Place": "<<|\n>>class Place { static int get() {"
            " return new Error().getStackTrace()[0].getLineNumber(); } }"
        },
    ),
    "Store": Trap(
        "info.getTags().isEmpty()",
        {
            "a/src/test/java/shop/Shared.java": IMPORTS
            + "import org.junit.jupiter.api.extension.*;"
            " class Shared implements BeforeEachCallback {"
            " public void beforeEach(ExtensionContext context) {"
            " Object value = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL)"
            '.getOrComputeIfAbsent("key", key -> Stored.get());'
            " org.junit.jupiter.api.Assertions.assertEquals(1, value); } }"
        }
        | slow_value("Stored"),
        "@org.junit.jupiter.api.extension.ExtendWith(Shared.class)",
    ),
}

# Each of these makes every test of the JVM run again.
WIDE_TRAPS = {
    "Absent": Trap(
        'java.util.stream.Stream.of("shop.Extra").noneMatch(name -> { try { Class.forName(name);'
        " return true; } catch (ClassNotFoundException absent) { return false; } })",
        {f"{MAIN}/Extra.java": "<<|package shop; class Extra {}>>"},
    ),
    "Shadow": Trap(
        "Hidden.get() == 1",
        {
            "Hidden": "class Hidden { static int get() { return 1; } }",
            "a/src/test/java/shop/Hidden.java": "<<|package shop;"
            " class Hidden { static int get() { return 2; } }>>",
        },
    ),
    "Property": Trap(
        'System.getProperties().computeIfAbsent("set", key -> "" + Setting.get()).equals("1")',
        slow_value("Setting"),
    ),
    "Loader": Trap(
        'Apart.LOADER.loadClass("shop.Far").getMethod("get").invoke(null).equals(1)',
        {
            "Far": "public class Far { public static int get() { return <<1|2>>; } }",
            "Apart": "class Apart { static final ClassLoader LOADER = new java.net.URLClassLoader("
            "new java.net.URL[] {Apart.class.getProtectionDomain().getCodeSource().getLocation()},"
            " null); }",
        },
    ),
}


def write_files(project, files, side):
    for name, text in files.items():
        chosen = re.sub(r"<<([^<|]*)\|(.*?)>>", rf"\{side}", text, flags=re.DOTALL)
        if "/" not in name:
            project.write(f"{MAIN}/{name}.java", IMPORTS + chosen)
        elif chosen:
            project.write(name, chosen)


def write_check(project, name, check, annotation="", module="a"):
    write_class(
        project,
        module,
        "import java.nio.file.*; import java.util.*;\n"
        f"{annotation} class {name}Test {{"
        f" @Test void t(TestInfo info) throws Exception {{ assertTrue({check}); }} }}",
    )


def lay_out_traps(project, traps, module=""):
    lay_out_build(project, {"a": module})
    for name, trap in traps.items():
        write_files(project, trap.files, 1)
        for twin in ("First", "Second"):
            write_check(project, twin + name, trap.check, trap.annotation)


def spring(suite, traps):
    """Changes the files, and checks that both classes of each trap then fail."""
    for trap in traps.values():
        write_files(suite.project, trap.files, 2)
    run = suite.run()
    assert failed(run) >= {twin + name for name in traps for twin in ("First", "Second")}, run
    return run


def names(tests):
    return {re.sub(r"^shop\.|Test\b.*", "", test) for test in tests}


def failed(run):
    return names(event["test"] for event in run.events if event["outcome"] == "failed")


def suite_of(project, goals="test"):
    return ReusingSuite(project, f"{MVN} {goals}", shards=1, retries=0)


def reported(project):
    return sorted(
        (test.get("classname"), test.get("name"), [inner.tag for inner in test])
        for file in project.folder.glob("*/target/*-reports/TEST-*.xml")
        for test in ElementTree.parse(file).iter("testcase")
    )


def coverage(project):
    report = (project.folder / "a/target/site/jacoco/jacoco.xml").read_text()
    return re.sub(r"<sessioninfo[^>]*>", "", report)


def surefire(configuration):
    return (
        "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>"
        f"<configuration>{configuration}</configuration></plugin></plugins></build>"
    )


def check_traps(project, goals):
    lay_out_traps(project, TRAPS)
    for name in ("Aloof", "Zealous"):
        write_files(project, {name: f"class {name} {{ static int get() {{ return 1; }} }}"}, 1)
        write_check(project, name, f"{name}.get() == 1")
    suite = suite_of(project, goals).prime()
    run = spring(suite, TRAPS)
    assert names(run.reused) == {"Aloof", "Zealous"}, run
    return suite, run


def test_a_change_runs_the_classes_that_it_reaches_in_a_shared_jvm(project):
    check_traps(project, "test")


@pytest.mark.slow
@pytest.mark.parametrize("versions", ["oldest", "newest"])
def test_the_traps_break_the_plain_command_too(project, versions):
    use_installed_repository(project, versions)
    if versions == "newest":
        use_maven_3_9(project)
    suite, _ = check_traps(project, f"clean jacoco:prepare-agent test -P{versions}")
    through_assay = reported(project)
    project.shell(suite.command)
    assert through_assay == reported(project)


@pytest.mark.slow
@pytest.mark.parametrize("name", WIDE_TRAPS)
def test_a_change_around_the_classes_runs_them(project, name):
    traps = {name: WIDE_TRAPS[name]}
    lay_out_traps(project, traps)
    spring(suite_of(project, "clean test").prime(), traps)


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    [
        "<reuseForks>false</reuseForks>",
        "<useSystemClassLoader>false</useSystemClassLoader>",
        "<useManifestOnlyJar>false</useManifestOnlyJar>",
        "<forkCount>0</forkCount>",
        "<systemPropertyVariables><junit.jupiter.execution.parallel.enabled>true"
        "</junit.jupiter.execution.parallel.enabled></systemPropertyVariables>",
    ],
)
def test_other_kinds_of_fork_are_safe_and_keep_their_coverage(project, setting):
    traps = {name: TRAPS[name] for name in ("Body", "Memo", "Once")}
    lay_out_traps(project, traps, surefire(setting))
    covers = "forkCount" not in setting
    goals = "clean jacoco:prepare-agent test jacoco:report" if covers else "test"
    suite = suite_of(project, goals).prime()
    if covers:
        reused = coverage(project)
        project.shell(suite.command)
        assert reused == coverage(project)
    spring(suite, traps)


@pytest.mark.slow
@pytest.mark.parametrize(
    "leak", ["Flag.raise();", "Flag.SEEN.add(1);", 'System.setProperty("flag", "up");']
)
def test_a_class_that_begins_to_leave_state_behind_runs_those_that_could_see_it(project, leak):
    lay_out_build(project, {"a": ""})
    flag = (
        "class Flag { static boolean up; static final List<Integer> SEEN = new ArrayList<>();"
        " static void raise() { up = true; } }"
    )
    write_files(project, {"Flag": flag}, 1)
    write_check(
        project, "Seer", '!Flag.up && Flag.SEEN.isEmpty() && System.getProperty("flag") == null'
    )
    write_class(project, "a", "class LeakTest { @Test void t() {} }")
    suite = suite_of(project).prime()
    write_class(project, "a", f"class LeakTest {{ @Test void t() {{ {leak} }} }}")
    assert names(suite.run().ran) == {"Leak", "Seer"}


@pytest.mark.slow
def test_surefires_settings_are_inputs_and_the_rest_of_the_pom_is_not(project):
    def configure(town="Oslo", land="Norway", line="-Dsea=North", tag="late", more=""):
        settings = (
            f"<systemPropertyVariables><town>{town}</town></systemPropertyVariables>"
            f"<environmentVariables><LAND>{land}</LAND></environmentVariables>"
            f"<argLine>-XX:TieredStopAtLevel=1 {line}</argLine>"
            f"<excludedGroups>{tag}</excludedGroups>"
        )
        lay_out_build(project, {"a": more + surefire(settings)})

    configure()
    place = 'System.getProperty("town") + System.getenv("LAND") + System.getProperty("sea")'
    write_check(project, "Place", f'({place}).equals("OsloNorwayNorth")')
    write_check(project, "Late", "false", '@Tag("late")')
    suite = suite_of(project).prime()
    for change in ({"town": "Bergen"}, {"land": "Sweden"}, {"line": ""}, {"tag": "other"}):
        configure(**change)
        assert failed(suite.run()), change
    configure(more="<description>A shop</description>")
    assert suite.run().ran == set()
    write_check(project, "Late", "false")
    assert failed(suite.run()) == {"Late"}


@pytest.mark.slow
def test_coverage_and_reports_are_whole_after_edits_and_in_another_checkout(
    project, tmp_path_factory
):
    lay_out_build(project, {"a": ""})
    files = {
        "Table": "class Table { static final List<Integer> ROWS = Rows.make(); }",
        "Rows": "<<|\n\n>>class Rows { static List<Integer> make() {\n return List.of(1);\n }\n"
        " static int pick(int n) {\n if (n > 0)\n return 1;\n return 2;\n } }",
        "Tax": "class Tax { static int of(int n) {\n return n > 0 ? <<1|n>> : 0;\n } }",
    }
    write_files(project, files, 1)
    write_check(project, "Early", "Table.ROWS.size() == Tax.of(1)")
    write_check(project, "Middle", "Table.ROWS.size() == Rows.pick(1)")
    write_check(project, "Zealous", "Table.ROWS.size() == Tax.of(1)")
    write_check(project, "Writer", 'Files.writeString(Path.of("target/left.txt"), "left") != null')
    write_check(project, "Off", "false", "@Disabled")
    write_class(project, "a", "class EmptyTest {}")
    suite = suite_of(project, "clean jacoco:prepare-agent test jacoco:report").prime()

    write_files(project, files, 2)
    write_check(project, "Early", "Tax.of(1) == 1")
    write_check(project, "Zealous", "Tax.of(0) == 0")
    assert names(suite.run().ran) == {"Early", "Zealous"}
    through_assay = coverage(project), reported(project), project.lines("a/target/left.txt")
    project.shell(suite.command)
    assert through_assay == (coverage(project), reported(project), ["left"])

    shutil.rmtree(project.folder / "a/target")
    other = suite.copy_to(tmp_path_factory.mktemp("elsewhere") / "copy")
    assert other.run().ran == set()
    assert coverage(other.project) == through_assay[0]
    report = other.project.folder / "a/target/surefire-reports/TEST-shop.MiddleTest.xml"
    assert str(project.folder) not in report.read_text()


@pytest.mark.slow
def test_a_siblings_jar_counts_by_its_classes_and_resources(project):
    uses_a = (
        "<dependencies><dependency><groupId>com.example</groupId><artifactId>a</artifactId>"
        "<version>1.0</version></dependency></dependencies>"
    )
    lay_out_build(project, {"a": "", "b": uses_a})
    code = {"Tax": "public class Tax { public static int get() { return <<1|2>>; } }"}
    resource = {"a/src/main/resources/rate.txt": "<<1|2>>"}
    write_files(project, code | resource | {"Fee": "public class Fee {}"}, 1)
    write_check(project, "Tax", "Tax.get() == 1", module="b")
    write_check(project, "Fee", "new Fee() != null", module="b")
    for name in ("Rate", "Again"):
        write_check(
            project,
            name,
            "Fee.class.getResource(\"/rate.txt\").openStream().read() == '1'",
            module="b",
        )
    suite = suite_of(project, "clean package").prime()
    write_files(project, code, 2)
    run = suite.run()
    assert (failed(run), "Fee" in names(run.reused)) == ({"Tax"}, True)
    write_files(project, resource, 2)
    assert failed(suite.run()) == {"Tax", "Rate", "Again"}


@pytest.mark.slow
def test_a_named_module_is_watched_too(project):
    traps = {name: TRAPS[name] for name in ("Body", "Memo", "Reflection")}
    lay_out_traps(project, traps)
    project.write("a/src/main/java/module-info.java", "module shop {}")
    write_check(project, "Aloof", "getClass().getModule().isNamed()")
    assert names(spring(suite_of(project).prime(), traps).reused) == {"Aloof"}


@pytest.mark.slow
def test_an_older_surefire_runs_every_time(project):
    lay_out_build(project, {"a": ""})
    use_installed_repository(project, "too-old")
    write_check(project, "Good", "true")
    suite = suite_of(project, "test -Ptoo-old")
    for _ in range(2):
        run = suite.run()
        assert (run.code, run.reused) == (0, set())


@pytest.mark.slow
def test_a_suite_class_depends_on_the_classes_that_it_finds(project):
    engine = (
        "<dependencies><dependency><groupId>org.junit.platform</groupId>"
        "<artifactId>junit-platform-suite</artifactId><version>1.14.4</version>"
        "</dependency></dependencies>"
    )
    lay_out_build(project, {"a": engine})
    use_installed_repository(project, "engines")
    write_class(
        project,
        "a",
        "import org.junit.platform.suite.api.*;"
        ' @Suite @SelectPackages("shop") @IncludeClassNamePatterns(".*Check") class AllTest {}',
    )
    write_class(project, "a", "class GoodCheck { @Test void t() {} }")
    write_class(project, "a", "class LateCheck {}")
    suite = suite_of(project).prime()
    write_class(project, "a", "class LateCheck { @Test void t() { fail(); } }")
    suite.fails_as_the_plain_command_does()


@pytest.mark.slow
def test_several_jvms_store_what_each_class_used(project):
    traps = {name: TRAPS[name] for name in ("Memo", "Once")}
    lay_out_traps(project, traps)
    write_check(project, "Aloof", "true")
    suite = ReusingSuite(project, f"{MVN} test", shards=2, retries=0).prime()
    assert names(spring(suite, traps).reused) == {"Aloof"}
