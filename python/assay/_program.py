"""Where the program is."""

from pathlib import Path


def program() -> Path:
    """The `assay` that was built with this package, so that their versions agree."""
    return Path(__file__).parents[2] / "assay"
