"""Rejects an include that runs against the direction of the harness's folders.

usage: direction.py HARNESS_FOLDER

Which folders each may use is read from the harness_folder() calls in its CMakeLists.txt. It also
rejects a file whose name another file has.
"""

import re
import sys
from pathlib import Path


def allowed_folders(harness: Path) -> dict[str, set[str]]:
    calls = re.findall(
        r"^harness_folder\((\w+)(?: USES ([a-z ]+))?",
        (harness / "CMakeLists.txt").read_text(),
        re.MULTILINE,
    )
    return {name: {name, *uses.split()} for name, uses in calls}


def faults(harness: Path) -> list[str]:
    allowed = allowed_folders(harness)
    found: list[str] = []
    names: dict[str, Path] = {}
    for path in sorted(harness.rglob("*")):
        if path.suffix not in {".c", ".cpp", ".h"}:
            continue
        folder = path.relative_to(harness).parts[0]
        if names.setdefault(path.name, path) != path:
            found.append(f"{path}: {names[path.name]} has the same name")
        if folder not in allowed:
            found.append(f"{path}: {folder} is not a folder that CMakeLists.txt names")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'\s*#\s*include\s*["<]([^/">]+)/', line)
            used = included[1] if included else folder
            if used not in allowed[folder] and (used in allowed or used.startswith(".")):
                found.append(f"{path}:{number}: {folder}/ may not use {used}/")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
