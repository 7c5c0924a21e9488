from support.frameworks.base import Framework
from support.program import python_of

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


class Pytest(Framework):
    can = frozenset({"list", "watch", "replay", "quit"})
    environment = "pytest7"

    def __init__(self, project):
        super().__init__(project)
        self.command = f"{python_of(self.environment)} -m pytest"

    def lay_out(self):
        self.project.write("conftest.py", PYTEST_CONFTEST)
        for test in self.tests:
            self.project.write(f"{test['file']}.tests", "")
        return {"command": self.command}

    def break_loading(self):
        self.project.write("test_broken.py", "import no_such_module")


class Pytest8(Pytest):
    environment = "pytest8"


class Pytest9(Pytest):
    environment = "pytest9"


FRAMEWORKS = {"pytest7": Pytest, "pytest8": Pytest8, "pytest9": Pytest9}
