"""Lays out one script of tests for each real framework."""

import json
import shutil
from pathlib import Path

from support.program import DEBIAN_PYTHON, ROOT, lacking, python_of

SCRIPT = f"{DEBIAN_PYTHON} -S scripted.py"

PYTEST_CONFTEST = """
import pytest, scripted

class Scripted(pytest.Item):
    def runtest(self):
        action = scripted.perform(self.index)
        if action == "skip":
            pytest.skip("not today")
        assert action == "pass", "it is broken"

class ScriptedFile(pytest.File):
    def collect(self):
        for index, test in enumerate(scripted.TESTS):
            if test["file"] == self.path.stem:
                item = Scripted.from_parent(self, name=test["name"])
                item.index = index
                yield item

def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".tests":
        return ScriptedFile.from_parent(parent, path=file_path)
"""


def case(name, *actions, file=None, properties=""):
    """Without `file`, the test has a file to itself."""
    return {"name": name, "actions": actions or ["pass"], "file": file, "properties": properties}


class Framework:
    def __init__(self, project):
        self.project = project
        self.tests = []

    def given(self, *tests, **settings):
        self.tests = [test | {"file": test["file"] or f"f{n}"} for n, test in enumerate(tests)]
        self.project.write("script.json", json.dumps(self.tests))
        shutil.copy(Path(__file__).with_name("scripted.py"), self.project.folder)
        self.project.suite(**self.lay_out() | settings)
        return self

    def run(self, *arguments):
        return self.project.run(*arguments)

    def ran(self):
        """The tests' names, in the order that they really ran."""
        return [self.tests[int(index)]["name"] for index in self.project.lines("ran.log")]


class Pytest(Framework):
    def __init__(self, project, environment="pytest7"):
        super().__init__(project)
        self.command = f"{python_of(environment)} -m pytest"

    def lay_out(self):
        self.project.write("conftest.py", PYTEST_CONFTEST)
        for test in self.tests:
            self.project.write(f"{test['file']}.tests", "")
        return {"command": self.command}

    def break_loading(self):
        self.project.write("test_broken.py", "import no_such_module")


class Gtest(Framework):
    command = str(ROOT / "build" / "tests" / "scripted-gtest")

    def lay_out(self):
        if not Path(self.command).exists():
            lacking("the scripted GoogleTest program, which ./dev test builds")
        self.project.write("tests.tsv", "".join(f"{t['file']}\t{t['name']}\n" for t in self.tests))
        return {"command": self.command}

    def break_loading(self):
        self.project.write("break-loading", "")


class Ctest(Framework):
    def lay_out(self):
        lines = []
        for index, test in enumerate(self.tests):
            # CTest allows a name twice only in different folders.
            name = f"[=[{test['name']}]=]"
            lines.append(f"subdirs(t{index})")
            self.project.write(
                f"t{index}/CTestTestfile.cmake",
                f"add_test({name} {DEBIAN_PYTHON} -S ../scripted.py one {index})\n"
                f"set_tests_properties({name} PROPERTIES SKIP_RETURN_CODE 77 "
                f"{test['properties']})\n",
            )
        self.project.write("CTestTestfile.cmake", "\n".join(lines))
        return {"command": "ctest"}

    def break_loading(self):
        self.project.write("CTestTestfile.cmake", "add_test(")


class ListedCommand(Framework):
    def lay_out(self):
        return {"command": f"{SCRIPT} listed", "list": f"{SCRIPT} list"}

    def break_loading(self):
        self.project.write("scripted.py", "import no_such_module")


class ShardedCommand(ListedCommand):
    def lay_out(self):
        return {"command": f"{SCRIPT} sharded", "framework": "command"}


FRAMEWORKS = {
    "pytest7": lambda project: Pytest(project, "pytest7"),
    "pytest8": lambda project: Pytest(project, "pytest8"),
    "pytest9": lambda project: Pytest(project, "pytest9"),
    "gtest": Gtest,
    "ctest": Ctest,
    "listed": ListedCommand,
    "sharded": ShardedCommand,
}
