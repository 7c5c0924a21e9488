"""JSON lines over a Unix socket, to the runner or between the adapter's own processes.

Everything that it needs is bound on import, since tests mock `socket`, `json` and `os`.
"""

from __future__ import annotations

import json
import os
from _socket import AF_UNIX, socket, socketpair
from collections import deque
from typing import TYPE_CHECKING, Any, ClassVar, Dict

if TYPE_CHECKING:
    from collections.abc import Iterator

Message = Dict[str, Any]

MAX_TEXT = 128 * 1024

# Keeps any text as it is, and turns what JSON cannot hold into text.
encode = json.JSONEncoder(default=str, skipkeys=True, separators=(",", ":")).encode
decode = json.JSONDecoder().decode
# The runner takes only well-formed UTF-8, which an escaped half of a surrogate pair is not.
_encode_for_runner = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_leave = os._exit


def clip(text: str) -> str:
    half = MAX_TEXT // 2
    return text if len(text) <= MAX_TEXT else f"{text[:half]} [...] {text[-half:]}"


class Channel:
    """One end of a connection. A forked child loses it, so that its closing means a death."""

    _open: ClassVar[set[Channel]] = set()
    survivors: ClassVar[set[Channel]] = set()  # Those that the next forked child keeps.

    def __init__(self, connection: socket) -> None:
        connection.settimeout(None)
        self._socket = connection
        self._unfinished: list[bytes] = []
        self._lines: deque[bytes] = deque()
        self._open.add(self)

    @staticmethod
    def pair() -> tuple[Channel, Channel]:
        one, other = socketpair()
        return Channel(one), Channel(other)

    @classmethod
    def close_in_child(cls) -> None:
        for channel in cls._open - cls.survivors:
            channel.close()

    @classmethod
    def descriptors(cls) -> set[int]:
        return {channel.fileno() for channel in cls._open}

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._open.discard(self)
        self._socket.close()

    def write(self, line: str) -> None:
        try:
            self._socket.sendall(line.encode(errors="replace") + b"\n")
        except ConnectionError:
            self._lost()

    def fill(self) -> bool:
        """Waits for more input. Returns false once the other end has closed."""
        try:
            data = self._socket.recv(1 << 18)
        except ConnectionError:
            return False
        *ended, rest = data.split(b"\n")
        if ended:
            ended[0] = b"".join([*self._unfinished, ended[0]])
            self._unfinished = []
            self._lines.extend(ended)
        self._unfinished.append(rest)
        return bool(data)

    def received(self) -> Iterator[Message]:
        while self._lines:
            yield decode(self._lines.popleft().decode())

    def read(self) -> Message:
        while not self._lines:
            if not self.fill():
                self._lost()
        return next(self.received())

    def _lost(self) -> None:
        _leave(3)  # The process that this one works for has died.


class Runner(Channel):
    """A connection to Assay's runner. See docs/contributors/adapters.md."""

    def __init__(self, path: str) -> None:
        connection = socket(AF_UNIX)
        try:
            connection.connect(path)
        except OSError:
            connection.close()
            raise
        super().__init__(connection)

    def send(self, type_: str, **fields: object) -> None:
        self.write(_encode_for_runner({"type": type_, **fields}))

    def call(self, type_: str, **fields: object) -> Message:
        self.send(type_, **fields)
        return self.read()


os.register_at_fork(after_in_child=Channel.close_in_child)
