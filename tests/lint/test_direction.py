"""The lint that keeps the harness's folders in one direction."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def lint_with(tmp_path, name, text):
    harness = shutil.copytree(HERE.parents[1] / "harness", tmp_path / "harness")
    (harness / name).write_text(text)
    command = [sys.executable, HERE / "direction.py", harness]
    return subprocess.run(command, capture_output=True, text=True)


def test_an_include_of_an_earlier_folder_passes(tmp_path):
    done = lint_with(tmp_path, "views/new.c", '#include "store/summary.h"\n#include <sys/stat.h>\n')
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("data/new.c", '#include "task/task.h"\n', "new.c:1: data/ may not use task/"),
        ("base/new.h", "\n#include <cli/help.h>\n", "new.h:2: base/ may not use cli/"),
        ("views/new.c", '#include "score/scoring.h"\n', "views/ may not use score/"),
        ("store/new.c", '#include "../run/plan.h"\n', "store/ may not use ../"),
        ("views/plan.c", "", "has the same name"),
    ],
)
def test_a_fault_is_named(tmp_path, name, text, message):
    done = lint_with(tmp_path, name, text)
    assert done.returncode == 1
    assert message in done.stderr
