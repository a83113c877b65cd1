"""Where the program is, and what to start it with."""

from pathlib import Path

from _assay_command import PROGRAM, environment

__all__ = ["environment", "program"]


def program() -> Path:
    """The `assay` that was built with this package, so that their versions agree."""
    return Path(PROGRAM)
