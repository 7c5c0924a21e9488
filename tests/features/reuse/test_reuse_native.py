"""Reuse for tests that are compiled into a program: in Go, Rust and C++."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from support.frameworks.base import case
from support.frameworks.cargo import manifest, use_cargo
from support.frameworks.catch2 import Catch2, catch2_program
from support.frameworks.go import use_go
from support.go_packages import package, timeless
from support.program import Project
from support.reuse import ReusingSuite
from support.toolchains import Toolchain, go, rust

slow = pytest.mark.slow


class Reusing:
    """A project whose suite reuses results, with a data folder outside it."""

    def __init__(self, folder):
        self.root = folder
        self.project = Project(folder / "shop")
        self.project.folder.mkdir()
        self.project.env["ASSAY_DATA"] = str(folder / "data")
        self.write = self.project.write
        self.command = ""

    def given(self, command, **settings):
        self.suite = ReusingSuite(self.project, command, retries=0, **settings)
        self.command = command

    def edit(self, name, old, new):
        text = (self.project.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def read(self, name):
        return (self.project.folder / name).read_text()

    def ran(self):
        """Returns the tests that a passing run did not reuse, by the last words of their ids."""
        run = self.suite.run()
        assert run.code == 0, run
        return sorted(re.split(r"::|\.(?=[A-Z])| - ", test)[-1] for test in run.ran)

    def settles(self):
        self.suite.prime()

    def fails(self):
        assert self.suite.fails_as_the_plain_command_does().code == 1

    def breaks(self, name, old, new):
        """Checks that an edit fails the run, and that all is reused again once it is undone."""
        self.edit(name, old, new)
        self.fails()
        self.edit(name, new, old)
        assert self.ran() == []

    def move(self, *left_out):
        """Goes on in a fresh copy at another path."""
        old, new = self.project.folder, self.root / "elsewhere" / "checkout"
        shutil.copytree(
            old, new, ignore=shutil.ignore_patterns(*left_out), copy_function=shutil.copy
        )
        shutil.rmtree(old)
        self.project.folder = new


@pytest.fixture
def shop(tmp_path):
    shop = Reusing(tmp_path)
    yield shop
    shop.project.close()


RATE = """package tax

// Rate is in percent.
func Rate() int {
	return 20
}

func Spare() int {
	return 1
}
"""


def go_shop(shop, command="go test ./...", **settings):
    use_go(shop.project)
    shop.write("tax/tax.go", RATE)
    package(shop.project, "tax", "func TestRate(t *testing.T) { if Rate() < 10 { t.Fail() } }")
    shop.write("cart/cart.go", "package cart\nfunc Total() int {\n\treturn 1\n}\n")
    test = "func TestCart(t *testing.T) { if tax.Rate() != 20*Total() { t.Fail() } }"
    package(shop.project, "cart", test, "example.com/shop/tax")
    shop.write("label/testdata/word", "good")
    test = """func TestLabel(t *testing.T) {
        if word, _ := os.ReadFile("testdata/word"); string(word[:4]) != "good" { t.Fail() }
    }"""
    package(shop.project, "label", test, "os")
    shop.given(command, **settings)


def go_check(shop, condition, imports="", more="", command="go test ./..."):
    use_go(shop.project)
    test = f"{more}\nfunc TestIt(t *testing.T) {{ if !({condition}) {{ t.Fail() }} }}"
    package(shop.project, "it", test, imports)
    shop.given(command)


def test_go_runs_only_the_packages_that_a_change_reaches(shop):
    go_shop(shop, "go test $(go list ./...)")
    shop.settles()
    shop.write("new/new.go", "package new")
    shop.write("label/README.md", "new")
    shop.edit("tax/tax.go", "percent", "hundredths")
    assert shop.ran() == []
    shop.edit("cart/cart.go", "return 1", "return 2 - 1")
    assert shop.ran() == ["TestCart"]
    shop.write("label/testdata/word", "goods")
    assert shop.ran() == ["TestLabel"]
    shop.move()
    assert shop.ran() == []
    shop.breaks("tax/tax.go", "20", "21")
    shop.breaks("label/testdata/word", "good", "evil")


def test_go_sees_what_a_child_reads_and_what_testmain_reads_last(shop):
    main = """func TestMain(m *testing.M) {
        code := m.Run()
        if last, _ := os.ReadFile("last"); string(last) != "good" { code = 1 }
        os.Exit(code)
    }"""
    go_check(shop, 'exec.Command("grep", "good", "word").Run() == nil', "os os/exec", main)
    shop.write("it/word", "good")
    shop.write("it/last", "good")
    shop.settles()
    shop.breaks("it/word", "good", "evil")
    shop.breaks("it/last", "good", "evil")


@slow
def test_go_sees_embedded_files(shop):
    more = "//go:embed words\nvar all embed.FS\n"
    more += 'func count() int { one, _ := all.ReadDir("words"); return len(one) }'
    go_check(shop, 'count() == 1 && word == "good"', "embed", more)
    shop.write("it/it.go", 'package it\nimport _ "embed"\n//go:embed word\nvar word string\n')
    shop.write("it/word", "good")
    shop.write("it/words/one", "")
    shop.settles()
    shop.breaks("it/word", "good", "evil")
    shop.write("it/words/two", "")
    shop.fails()


@pytest.mark.parametrize(
    "flags",
    [
        "-short",
        pytest.param("-tags=odd", marks=slow),
        pytest.param("-ldflags=-X=example.com/shop/it.word=evil", marks=slow),
    ],
)
def test_go_sees_the_flags_that_go_env_has_stored(shop, flags):
    condition = '!testing.Short() && word == "good" && os.Getenv("ODD") == ""'
    go_check(shop, condition, "os", 'var word = "good"')
    shop.write("it/odd.go", '//go:build odd\npackage it\nfunc init() { word = "odd" }\n')
    shop.project.env.pop("GOFLAGS", None)
    settings = shop.write("../go.env", "")
    shop.project.env["GOENV"] = str(settings)
    shop.settles()
    settings.write_text(f"GOFLAGS={flags}\n")
    shop.fails()
    settings.write_text("")
    shop.project.env["ODD"] = "1"
    shop.fails()


@slow
def test_go_sees_what_only_comments_and_go_mod_say(shop):
    loop = """func last() int {
        var first *int
        for i := 0; i < 2; i++ { if first == nil { first = &i } }
        return *first
    }
    func Example() {
        fmt.Println("good")
        // Output: good
    }"""
    go_check(shop, "last() == 2", "fmt", loop)
    shop.settles()
    shop.breaks("it/it_test.go", "Output: good", "Output: evil")
    shop.breaks("go.mod", "1.20", "1.22")


@slow
def test_go_still_vets_and_links_as_it_would(shop):
    go_check(shop, "true")
    shop.write("it/it.go", "package it\n\n// Nothing.\n")
    shop.settles()
    shop.breaks("it/it.go", "Nothing.", "+build linux")
    shop.write("it/it.go", "package it\nfunc absent()\nfunc init() { absent() }\n")
    shop.write("it/empty.s", "")
    assert "does not build" in shop.project.run().errors


@slow
def test_go_stores_nothing_of_a_source_that_changes_while_it_runs(shop):
    go_shop(shop, "go test -p 1 ./...")
    edit = 'os.WriteFile("../tax/late.go", []byte("package tax"), 0o600)'
    package(shop.project, "a", f"func TestEdit(t *testing.T) {{ {edit} }}", "os")
    shop.ran()
    (shop.project.folder / "tax/late.go").unlink()
    assert "TestRate" in shop.ran()


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param("-json", marks=slow),
        "-v -coverpkg=./...",
        pytest.param("-covermode=count -coverpkg=./...", marks=slow),
        pytest.param("-gcflags=-l", marks=slow),
    ],
)
def test_gos_output_and_coverage_are_whole(shop, flags):
    go_shop(shop, f"go test -count=1 {flags} -coverprofile=../cover.out ./... > ../output")

    def left():
        lines = timeless(shop.read("../output") + shop.read("../cover.out")).splitlines()
        return sorted(lines)

    shop.settles()
    shop.edit("cart/cart.go", "func", "\n\nfunc Unused() {\n\tprintln()\n}\nfunc")
    assert shop.ran() == ["TestCart"] or "count" in flags
    reused = left()
    assert shop.project.shell(shop.command).returncode == 0
    assert reused == left()


@slow
def test_go_sees_a_c_library(shop):
    go_check(
        shop, "Rate() == 20", command="cc -c it/lib/r.c && ar rcD it/libr.a r.o && go test ./..."
    )
    shop.project.env["CGO_ENABLED"] = "1"
    shop.write("it/lib/r.c", "int rate(void) { return 20; }")
    code = '// #cgo LDFLAGS: -L${SRCDIR} -lr\n// int rate(void);\nimport "C"\n'
    shop.write("it/it.go", f"package it\n{code}func Rate() int {{ return int(C.rate()) }}\n")
    shop.settles()
    shop.edit("it/lib/r.c", "20", "21")
    assert shop.project.run().code == 1


@slow
def test_go_sees_the_sources_of_a_program_that_a_test_builds(shop):
    go_check(shop, 'exec.Command("go", "run", "../tool").Run() == nil', "os/exec")
    shop.write("tool/main.go", 'package main\nimport "os"\nfunc main() { os.Exit(0) }\n')
    shop.settles()
    shop.breaks("tool/main.go", "(0)", "(1)")


@slow
@pytest.mark.parametrize(
    ("command", "shards"), [("$(go env GOROOT)/bin/go test -cover ./...", 1), ("go test ./...", 2)]
)
def test_go_reuses_however_it_is_started(shop, command, shards):
    go_shop(shop, command, shards=shards)
    shop.settles()
    shop.breaks("tax/tax.go", "20", "21")


LIBRARY = """
pub fn rate() -> u8 { 20 }
#[test] fn inner() { assert!(rate() > 10) }
"""


def rust_shop(shop, command, more="[lib]\ndoctest = false\n", **settings):
    use_cargo(shop.project, nextest="nextest" in command)
    shop.write("Cargo.toml", manifest(more=more))
    shop.write("src/lib.rs", LIBRARY)
    shop.write("word", "good")
    shop.write(
        "tests/label.rs",
        """
        #[test] fn label() { assert!(std::fs::read("word").unwrap().starts_with(b"good")) }
        #[test] fn mode() { assert!(std::env::var("ODD").is_err()) }
        """,
    )
    shop.write("tests/later.rs", "#[test] #[ignore] fn later() { panic!() }")
    shop.given(command, **settings)


@pytest.mark.parametrize("command", ["cargo test", pytest.param("cargo nextest run", marks=slow)])
def test_rust_runs_only_the_programs_that_a_change_reaches(shop, command):
    rust_shop(shop, command)
    shop.settles()
    shop.write("word", "goods")
    assert shop.ran() == ["label", "mode"]
    shop.edit("src/lib.rs", "> 10", "> 11")
    assert shop.ran() == ["inner"]
    shop.move("target")
    assert shop.ran() == []
    shop.breaks("word", "good", "evil")
    shop.breaks("tests/later.rs", "#[ignore]", "#[inline]")
    shop.write(".cargo/config.toml", '[env]\nODD = "1"\n')
    shop.fails()


@slow
def test_what_a_rust_test_leaves_in_the_build_folder_is_written_again(shop):
    rust_shop(shop, "cargo test && rm target/made")
    shop.write("tests/make.rs", '#[test] fn make() { std::fs::write("target/made", "").unwrap() }')
    shop.settles()


@slow
def test_rusts_doc_tests_depend_on_their_text_and_on_the_library(shop):
    rust_shop(shop, "cargo test", more="")
    shop.settles()
    shop.edit("src/lib.rs", "pub fn", "/// ```\n/// assert_eq!(shop::rate(), 20);\n/// ```\npub fn")
    assert "rate (line 2)" in shop.ran()
    assert shop.ran() == []
    shop.breaks("src/lib.rs", "(), 20", "(), 21")
    shop.breaks("src/lib.rs", "{ 20 }", "{ 21 }")


@slow
def test_rust_sees_a_new_target_runner_and_a_nextest_script(shop):
    rust_shop(shop, "cargo nextest run")
    shop.settles()
    shop.write("set-up", '#!/bin/sh\necho EVEN=1 >> "$NEXTEST_ENV"\n')
    shop.write(
        ".config/nextest.toml",
        'experimental = ["setup-scripts"]\n[scripts.setup.a]\ncommand = "./set-up"\n'
        '[[profile.default.scripts]]\nfilter = "all()"\nsetup = "a"\n',
    )
    assert shop.ran()
    shop.edit("set-up", "EVEN", "ODD")
    shop.fails()
    shop.given("cargo test")
    shop.settles()
    shop.write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = 'env ODD=1'\n")
    shop.fails()


@slow
@pytest.mark.parametrize(("verb", "shards"), [("", 1), ("", 2), ("nextest", 2)])
def test_rusts_coverage_is_whole(shop, verb, shards):
    tools = rust()
    rust_shop(shop, f"cargo llvm-cov {verb} --lcov --output-path ../lcov", shards=shards)
    shop.project.env |= tools.env | {"PATH": f"{shop.project.env['PATH']}:{tools.path[1]}"}
    shop.edit("tests/label.rs", "fn mode() {", "fn mode() { shop::rate();")
    shop.settles()
    shop.write("word", "goods")
    assert "inner" not in shop.ran() or (verb, shards) == ("", 2)
    reused = shop.read("../lcov")
    assert shop.project.shell(shop.command).returncode == 0
    assert reused == shop.read("../lcov")


CHECK = """
#include <stdio.h>
int rate(void);
int main(int count, char** words) {
  if (count > 1) {
    return fgetc(fopen(words[1], "r")) != 'g';
  }
  return rate() != 20;
}
"""
BUILD = """
cmake_minimum_required(VERSION 3.18)
project(shop C)
enable_testing()
add_library(rate SHARED rate.c)
add_executable(check check.c)
target_link_libraries(check rate)
add_test(NAME rate COMMAND check)
add_test(NAME word COMMAND check ${CMAKE_SOURCE_DIR}/word)
add_test(NAME other COMMAND true)
add_test(NAME off COMMAND false)
set_tests_properties(off PROPERTIES DISABLED ON)
"""


def cmake_shop(shop, flags="", then=""):
    shop.write("CMakeLists.txt", BUILD)
    shop.write("check.c", CHECK)
    shop.write("rate.c", "int rate(void) { return 20; }\n")
    shop.write("word", "good")
    assert shop.project.shell(f"cmake -G Ninja -B build {flags}").returncode == 0
    shop.given(f"cmake --build build && ctest --test-dir build --output-junit all.xml{then}")


def test_ctest_runs_only_the_tests_that_a_change_reaches(shop):
    cmake_shop(shop)
    shop.settles()
    shop.edit("rate.c", "\n", " // In percent.\n")
    shop.edit("CMakeLists.txt", "add_test(NAME rate", "add_test(new true)\nadd_test(NAME rate")
    assert shop.ran() == ["new"]
    shop.write("word", "goods")
    assert shop.ran() == ["word"]
    report = ElementTree.fromstring(shop.read("build/all.xml"))
    assert [case.get("name") for case in report] == ["new", "rate", "word", "other", "off"]
    shop.breaks("rate.c", "20", "21")
    shop.breaks("CMakeLists.txt", "DISABLED ON", "DISABLED OFF")


@pytest.mark.parametrize(
    "line",
    [
        "set_tests_properties(it PROPERTIES WILL_FAIL ON)",
        "set_tests_properties(it PROPERTIES ENVIRONMENT ODD=1)",
        "set_tests_properties(it PROPERTIES PASS_REGULAR_EXPRESSION good)",
        "set_tests_properties(it PROPERTIES FIXTURES_REQUIRED db)\nadd_test(db /bin/false)\n"
        "set_tests_properties(db PROPERTIES FIXTURES_SETUP db)",
        "set(ENV{ODD} 1)",
        "execute_process(COMMAND rm -f needed)",
    ],
)
def test_ctest_sees_how_a_test_is_defined(shop, line):
    tests = """add_test(it /bin/sh -c "test -z $ODD")
        set_tests_properties(it PROPERTIES REQUIRED_FILES needed)\n"""
    shop.write("CTestTestfile.cmake", tests)
    shop.write("needed", "")
    shop.given("ctest")
    shop.settles()
    shop.write("CTestTestfile.cmake", tests + line)
    shop.fails()


def test_ctest_reuses_a_fixture_with_its_tests(shop):
    shop.write(
        "CTestTestfile.cmake",
        """
        add_test(prepare /bin/cp word made)
        add_test(use /bin/grep good made)
        add_test(clean /bin/rm made)
        add_test(other /bin/true)
        set_tests_properties(prepare PROPERTIES FIXTURES_SETUP db)
        set_tests_properties(use PROPERTIES FIXTURES_REQUIRED db)
        set_tests_properties(clean PROPERTIES FIXTURES_CLEANUP db)
        """,
    )
    shop.write("word", "good")
    shop.given("ctest")
    shop.settles()
    shop.move()
    shop.write("word", "goods")
    assert shop.ran() == ["clean", "prepare", "use"]
    shop.breaks("word", "good", "evil")


def test_ctests_coverage_is_whole(shop):
    report = " && gcov -t build/CMakeFiles/*/*.gcda > ../gcov && rm build/CMakeFiles/*/*.gcda"
    cmake_shop(shop, "-DCMAKE_C_FLAGS=--coverage", report)
    shop.settles()
    shop.write("word", "goods")
    assert shop.ran() == ["word"]
    reused = shop.read("../gcov")
    assert shop.project.shell(shop.command).returncode == 0
    assert reused == shop.read("../gcov")


GTESTS = """
#include <gtest/gtest.h>
#include <fstream>
extern "C" int rate();
TEST(Shop, Rate) { EXPECT_EQ(rate(), 20); }
TEST(Shop, Word) { EXPECT_EQ(std::ifstream("word").get(), 'g'); }
"""


@slow
def test_a_gtest_program_depends_on_its_libraries_and_data_but_not_on_the_compiler(shop):
    shop.write("tests.cc", GTESTS)
    shop.write("rate.c", "int rate(void) { return 20; }\n")
    shop.write("word", "good")
    library = "cc -shared -fPIC rate.c -o librate.so"
    program = "c++ --coverage tests.cc -L. -lrate -Wl,-rpath,. -lgtest -lgtest_main -o tests"
    assert shop.project.shell(f"{library} && {program}").returncode == 0
    shop.given(f"rm -f tests.gcda && {library} && exec ./tests --gtest_output=xml:reports/")
    shop.settles()
    shop.edit("rate.c", "\n", " // In percent.\n")
    assert shop.ran() == []
    assert ElementTree.fromstring(shop.read("reports/tests_2.xml")).get("tests") == "2"
    counts = shop.project.shell("gcov -rt *.gcda").stdout
    shop.breaks("rate.c", "20", "21")
    shop.breaks("word", "good", "evil")
    assert shop.project.shell(shop.command).returncode == 0
    assert counts == shop.project.shell("gcov -rt *.gcda").stdout


@pytest.mark.parametrize("program", ["scripted-3", pytest.param("scripted-2", marks=slow)])
def test_catch2s_report_is_whole(shop, program):
    catch2 = Catch2(shop.project)
    catch2.program = program
    catch2.given(case("one"), case("two"))
    shop.write("scripted.py", "print(open('word').read())")
    shop.write("word", "pass")
    shop.given(f"{catch2_program(program)} --order decl --reporter xml --out ../report")
    assert shop.ran() == ["one", "two"]
    report = timeless(shop.read("../report"))
    assert shop.ran() == []
    assert timeless(shop.read("../report")) == report
    shop.breaks("word", "pass", "fail")


def serve(shop, new_server, tools):
    sandbox = {
        "paths": [str(folder) for folder in tools.installed],
        "env": tools.environment("/usr/bin:/bin"),
    }
    server = new_server(sandbox=sandbox).start()
    server.serve(shop.project)
    return server


@slow
def test_go_on_a_server_gives_every_package_its_output_and_coverage(shop, new_server):
    go_shop(shop, "go test -vet=off -v -coverprofile=cover.out ./... && cat cover.out", shards=2)
    tools = go()
    tools.env |= {"GOCACHE": "/tmp/go", "CGO_ENABLED": "0"}
    server = serve(shop, new_server, tools)
    assert len(shop.ran()) == 3
    shop.write("label/testdata/word", "goods")
    run = shop.suite.run().expect("passed", passed=3, reused=2)
    output = server.output(run.record["runId"])
    assert output.count("--- PASS") == 3
    assert "example.com/shop/tax/tax.go:4.17,6.2 1 1" in output


@slow
def test_ctest_on_a_server_merges_the_coverage_of_reused_tests(shop, new_server):
    cmake_shop(shop)
    shutil.rmtree(shop.project.folder / "build")
    build = "cmake -G Ninja -B build '-DCMAKE_C_FLAGS=--coverage -frandom-seed=1'"
    report = "gcov -t build/CMakeFiles/*/*.gcda"
    shop.given(f"{build} && ninja -C build && ctest --test-dir build && {report}", shards=2)
    server = serve(shop, new_server, Toolchain())
    assert len(shop.ran()) == 4
    shop.write("word", "goods")
    run = shop.suite.run().expect("passed", passed=3, skipped=1, reused=3)
    assert re.search(r" 2: +4:int main", server.output(run.record["runId"]))
