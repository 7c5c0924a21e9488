from support.frameworks.base import SCRIPT, Framework


class ListedCommand(Framework):
    can = frozenset({"list", "quit"})

    def lay_out(self):
        return {"command": f"{SCRIPT} listed", "list": f"{SCRIPT} list"}

    def break_loading(self):
        self.project.write("scripted.py", "import no_such_module")


class ShardedCommand(ListedCommand):
    can = frozenset({"quit"})

    def lay_out(self):
        return {"command": f"{SCRIPT} sharded", "framework": "command"}


FRAMEWORKS = {"listed": ListedCommand, "sharded": ShardedCommand}
