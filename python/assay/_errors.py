"""The program's exit statuses, as exceptions."""

from typing import Any


class Error(Exception):
    """The program failed. `results` is what the call would have returned, as far as it got."""

    results: Any = None


class InputError(Error, ValueError):
    """An option, a task or a file has to be mended."""


class Incomplete(Error):
    """Some samples have no output or no score."""


class GateFailed(Error):
    """A score is past a bound such as `min` or `max_drop`."""


BY_STATUS: dict[int, type[Error]] = {2: InputError, 3: Incomplete, 4: GateFailed}
