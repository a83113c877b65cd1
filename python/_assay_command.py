"""The wheel's `assay` command. It is outside the package, whose imports would slow each start."""

import os
import sys

PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "assay", "assay")


def environment(runs_users_code: bool = True) -> dict[str, str]:
    """This process's, with this Python named for the jobs that the user has named none for."""
    ours = {"ASSAY_PYARROW_PYTHON": sys.executable}
    if runs_users_code:
        ours["ASSAY_PYTHON"] = sys.executable
    return os.environ | {name: ours[name] for name in ours if not os.environ.get(name)}


def is_kept_apart() -> bool:
    """pipx and `uv tool` give a command an environment that has none of the user's packages."""
    receipts = ("pipx_metadata.json", "uv-receipt.toml")
    return any(os.path.exists(os.path.join(sys.prefix, name)) for name in receipts)


def has_other_python() -> bool:
    folders = os.environ.get("PATH", "").split(os.pathsep)
    return any(os.access(os.path.join(folder, "python3"), os.X_OK) for folder in folders if folder)


def main() -> None:
    variables = environment(not (is_kept_apart() and has_other_python()))
    os.execve(PROGRAM, ["assay", *sys.argv[1:]], variables)
