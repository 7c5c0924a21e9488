import { expect, test } from "vitest";
import { failingLine } from "./failingLine";

// The line that should be found ends with a tab.
test.each([
  ["pytest", "", "def test_error():\n>       assert total() == 3\t\nE       assert 2 == 3"],
  [
    "a chain",
    "",
    ">       a()\nE       KeyError\nDuring handling:\n>       b()\t\nE       OSError\n>    printed",
  ],
  ["a short traceback", "", "test_a.py:3: in test_a\n    assert f()\nE   assert 0\t"],
  ["Jest", "", "Error: expect(a).toBe(b)\n  3 | const a = 1;\n> 4 | expect(a).toBe(2);\t"],
  ["GoogleTest", "", "[ RUN      ] Errors.Count\ncart_test.cc:12: Failure\t\nExpected equality"],
  ["Go", "", "=== RUN   TestError\n    cart_test.go:9: got 2\t\n--- FAIL: TestError"],
  ["Rust", "", "running 1 test\nthread 'a' panicked at src/lib.rs:4:5:\t\nassertion failed"],
  [
    "its message",
    "expected: <3> but was: <2>",
    "no error yet\nAssertionFailedError: expected: <3> but was: <2>\t",
  ],
  ["a plain command", "exit code 1", "$ ./check --fail-fast\nstep 1\nFATAL: no such table\t"],
  ["nothing", "", "all is quiet"],
])("finds the line of %s", (_, message, text) => {
  const lines = text.split("\n");
  expect(
    failingLine(
      lines.map((line) => line.trimEnd()),
      message,
    ),
  ).toBe(lines.findIndex((line) => line.endsWith("\t")));
});
