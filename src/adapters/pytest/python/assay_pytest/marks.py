"""Marks in the kernel's trace. See docs/contributors/reuse.md.

Every traced Python process imports this, so it imports nothing that Python has not loaded.
"""

from __future__ import annotations

from posix import access

HEAD = "/.assay-trace\n"
MARKS_IN_A_CALL = 200  # The path may have 1 MiB.


def mark(*marks: str) -> None:
    for first in range(0, len(marks), MARKS_IN_A_CALL):
        part = marks[first : first + MARKS_IN_A_CALL]
        text = "\n".join(part)
        if text.count("\n") >= len(part) or "\0" in text:
            text = "never uses a name that has a line break in it"
        access((HEAD + text).encode(errors="surrogateescape"), 0)


class Muted:
    """Leaves this thread's system calls out of the trace, and then sends the marks in `after`."""

    def __enter__(self) -> list[str]:
        self.after: list[str] = []
        mark("mute")
        return self.after

    def __exit__(self, *_: object) -> None:
        mark("unmute", *self.after)
