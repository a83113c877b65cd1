"""`progress=`: one count of items, over all the passes that a call makes through them."""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ._types import Progress

QUIET_SECONDS = 0.5  # a call that ends sooner prints nothing


class Line:
    """A line on standard error that is rewritten in place."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._width = 0

    def __call__(self, done: int, total: int) -> None:
        seconds = time.monotonic() - self._start
        if seconds < QUIET_SECONDS:
            return
        text = f"scored {done:,} of {total:,} items in {seconds:.0f} s"
        if 0 < done < total:
            text += f", about {seconds * (total - done) / done:.0f} s to go"
        print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(text)

    def close(self) -> None:
        if self._width:
            print(file=sys.stderr)


class Meter:
    """A context that ends its own line, also after an error or Ctrl-C."""

    def __init__(self, progress: Progress) -> None:
        if not (callable(progress) or progress is None or isinstance(progress, bool)):
            raise TypeError(
                f"progress must be True or a function of (done, total), not {progress!r}"
            )
        self._line = Line() if progress is True else None
        self._show = progress if callable(progress) else self._line

    def __enter__(self) -> Meter:
        return self

    def __exit__(self, *_: object) -> None:
        if self._line:
            self._line.close()

    def part(self, index: int, parts: int, items: int = 0) -> Callable[..., object] | None:
        """What to tell of the progress of one of several passes over the same items: how many are
        done, and their total unless it is `items`."""
        show = self._show
        if show is None:
            return None
        return lambda done, total=items: show((index * total + done) // parts, total)
