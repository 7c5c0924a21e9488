from support.frameworks.base import Framework, identifier, use_tool
from support.program import DEBIAN_PYTHON

PERFORM = f"""package scripted

import ("os/exec"; "strings"; "syscall"; "testing")

func Perform(t *testing.T, index string) {{
    said, _ := exec.Command("{DEBIAN_PYTHON}", "-S", "scripted.py", "prepare", index).Output()
    switch strings.TrimSpace(string(said)) {{
    case "pass":
    case "skip":
        t.Skip("not today")
    case "crash":
        panic("it has crashed")
    case "exit0":
        syscall.Exit(0)
    default:
        println("output of test " + index)
        t.Fatal("it is broken")
    }}
}}
"""


def use_go(project):
    use_tool(project, "go", "go-nocgo")
    project.env |= {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOPROXY": "off"}
    project.write("go.mod", "module example.com/shop\n\ngo 1.20\n")


class Go(Framework):
    can = frozenset({"list", "watch", "replay", "quit"})
    heavy = True
    patience = 10

    def lay_out(self):
        use_go(self.project)
        self.project.write("perform.go", PERFORM)
        files = {}
        for index, test in enumerate(self.tests):
            # Only the external test package can use a name again.
            is_twin = test["name"] in [earlier["name"] for earlier in self.tests[:index]]
            file, head = (
                ("twin", 'package scripted_test\nimport scripted "example.com/shop"\n')
                if is_twin
                else (test["file"], "package scripted\n")
            )
            name = identifier(test["name"])
            perform = "scripted.Perform" if is_twin else "Perform"
            body = f'func Test_{name}(t *testing.T) {{ {perform}(t, "{index}") }}\n'
            files[file] = files.get(file, head + 'import "testing"\n') + body
        for file, text in files.items():
            self.project.write(f"{file}_test.go", text)
        return {"command": "go test -vet=off ./..."}

    def break_loading(self):
        self.project.write("broken/broken_test.go", "package broken\nvar _ = undefined\n")

    def attempts(self, run, name):
        return run.attempts(f".Test_{identifier(name)}")


FRAMEWORKS = {"go": Go}
