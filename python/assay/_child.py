"""The program as a child process, which never outlives the process that started it."""

import contextlib
import io
import os
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Iterable
from typing import IO

from _assay_command import PROGRAM, environment

from ._errors import BY_STATUS, Error
from ._options import Option, Table

# How long an interrupted run may wait for the replies that are under way.
GRACE_SECONDS = 30


class Child:
    """One command with `--json`. Its notes and progress go to our standard error."""

    def __init__(
        self, command: str, words: Iterable[str], options: Iterable[Option], cwd: str | None = None
    ) -> None:
        self._labels: dict[str, str] = {}
        # The program writes its error to this pipe, and ends when we close it (base/caller.h).
        reading, writing = os.pipe()
        self._lifeline = io.FileIO(reading)
        with contextlib.ExitStack() as passed:
            passed.callback(os.close, writing)
            descriptors, arguments = [writing], []
            for name, prefix, value in options:
                if isinstance(value, Table):
                    # With no name, the file goes when the program does, however either of us ends.
                    file = passed.enter_context(tempfile.TemporaryFile())
                    file.write(value.content)
                    file.seek(0)
                    descriptors.append(file.fileno())
                    path = f"/dev/fd/{file.fileno()}"
                    self._labels[path], value = f"<{prefix.rstrip('=') or name}>", path
                arguments.append(f"--{name}={prefix}{value}")
            # In a session of its own, it hears of Ctrl-C only from us: a trainer may have a handler
            # that lets the step finish.
            self._process = subprocess.Popen(
                [PROGRAM, command, "--json", *arguments, "--", *words],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=cwd,
                env=environment() | {"ASSAY_CALLER_FD": str(writing)},
                pass_fds=descriptors,
                start_new_session=True,
            )
        assert self._process.stdin and isinstance(self._process.stdout, io.FileIO)
        self._input = self._process.stdin
        self.lines = io.BufferedReader(self._process.stdout)
        self._pipes = (self._lifeline, self._input, self._process.stdout)
        self.quit = weakref.finalize(self, _quit, self._process, self._pipes)
        _children.add(self)

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def send(self, text: str) -> None:
        """If the program has ended, so will `lines`, and `finish` says why."""
        rest = memoryview(text.encode())
        with contextlib.suppress(BrokenPipeError):
            while rest:
                rest = rest[self._input.write(rest) :]

    def end_input(self) -> None:
        self._input.close()

    def finish(self) -> Error | None:
        """Ends its input and waits. Returns what went wrong, if anything did."""
        self.end_input()
        status = self._process.wait()
        # A fork that was under way in another thread may still hold the other end.
        os.set_blocking(self._lifeline.fileno(), False)
        message = (self._lifeline.read() or b"").decode(errors="replace")
        self.quit()
        if status == 0:
            return None
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with {status}"
        return BY_STATUS.get(status, Error)(self.in_our_words(message) or f"assay {cause}")

    def in_our_words(self, message: str) -> str:
        for path in sorted(self._labels, key=len, reverse=True):
            message = message.replace(path, self._labels[path])
        return message

    def interrupt(self) -> None:
        """Lets it store the replies that are paid for, as after Ctrl-C. A second one quits."""
        try:
            self._process.send_signal(signal.SIGINT)
            self.end_input()
            self.lines.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE_SECONDS)
        finally:
            self.quit()

    def disown(self) -> None:
        """After a fork. Our copies of its pipes would keep it alive past its own parent."""
        self._process.returncode = 0
        self.quit()


def _quit(process: subprocess.Popen[bytes], pipes: Iterable[IO[bytes]]) -> None:
    for pipe in pipes:
        pipe.close()
    process.kill()
    process.wait()


def _disown_all() -> None:
    for child in list(_children):
        child.disown()


_children: weakref.WeakSet[Child] = weakref.WeakSet()
os.register_at_fork(after_in_child=_disown_all)
