"""quantised.py ASSAY ITEMS NAME=URL...: takes served models through one suite, in one command.

It leaves card.md and report.html in the current folder. The scores do not matter, but each model
must have one on each task, in the table and in the report.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

MADE_UP = Path(__file__).resolve().parent / "items"
TASKS = [
    {"task": "arc-easy", "api": "completions"},
    {"task": "hellaswag", "api": "completions"},
    {"task": "qa", "max_tokens": 16},
    {"task": "summarization", "max_tokens": 32},
]


def main(assay: str, items: str, *served: str) -> None:
    models = dict(each.split("=", 1) for each in served)
    suite = {
        "name": "quantised",
        "limit": int(items),
        "tasks": [{**each, "data": str(next(MADE_UP.glob(f"{each['task']}.*")))} for each in TASKS],
        "models": {name: {"base_url": url} for name, url in models.items()},
    }
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(suite, file)
        file.flush()
        command = [assay, "run", file.name, "--format", "markdown", "--report", "report.html"]
        card = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    Path("card.md").write_text(card)
    print(card)

    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in card.splitlines()]
    heading = next(filter(None, rows))
    page = Path("report.html").read_text()
    for name in models:
        assert name in page, f"the report lacks {name}"
        column = [cell.replace("\\", "") for cell in heading].index(name)
        for each in TASKS:
            row = next(row for row in rows if row and row[0] == each["task"])
            assert any(map(str.isdigit, row[column])), f"{name} has no score in {row}"


if __name__ == "__main__":
    main(*sys.argv[1:])
