"""Installs the peers, and runs scripts among them.

Each file in peers/ is a virtual environment under build/peers, or under ASSAY_PEERS, a folder
whose environments are used as they stand.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import BUILD, Unavailable, run

HERE = Path(__file__).resolve().parent
# Settings under which the other harnesses download nothing and see no real key.
OFFLINE = {
    "OPENAI_API_KEY": "none",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HOME": "hf",
}


def install(folder, requirements):
    wanted = requirements.read_text()
    stamp = folder / requirements.name
    if stamp.exists() and stamp.read_text() == wanted:
        return
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for line in wanted.splitlines():
        if line and not line.startswith("#"):
            print(f"installing {line}", file=sys.stderr)
            pip = subprocess.run([folder / "bin/pip", "install", line], capture_output=True)
            if pip.returncode != 0:
                print(f"skipped {line}: it will not install", file=sys.stderr)
    stamp.write_text(wanted)


def environment(name):
    """The folder of an environment's programs. It is installed when first asked for."""
    if given := os.environ.get("ASSAY_PEERS"):
        return Path(given).resolve() / name / "bin"
    install(BUILD / "peers" / name, HERE / "peers" / f"{name}.txt")
    return BUILD / "peers" / name / "bin"


def bare_package(requirement):
    """A folder for sys.path that holds one package, without those that it depends on."""
    folder = BUILD / "peers" / requirement
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, requirement]
    if not folder.exists() and subprocess.run(pip, capture_output=True).returncode != 0:
        raise Unavailable(f"{requirement} will not install")
    return folder


def lm_eval(kind, settings, *options, folder="lm"):
    """Runs lm-evaluation-harness on a kind of model, and returns its results by task."""
    options += ("--model", kind, "--model_args", settings, "--output_path", folder)
    run(environment("harness") / "lm_eval", *options, env=OFFLINE)
    return json.loads(max(Path(folder).glob("*/results_*.json")).read_text())["results"]


def run_script(script, *arguments):
    """Runs a script with the peers' Python, in an empty folder. Returns whether it succeeded."""
    programs = environment("metrics")
    settings = {
        "PATH": os.pathsep.join(map(str, [BUILD, programs, os.environ["PATH"]])),
        "PYTHONPATH": os.pathsep.join(map(str, [HERE, BUILD / "python"])),
        # A thread pool that started under one_core() would otherwise keep one thread for good.
        "RAYON_NUM_THREADS": str(len(os.sched_getaffinity(0))),
    }
    with tempfile.TemporaryDirectory(prefix="assay-bench-") as folder:
        command = [programs / "python", script, *arguments]
        return subprocess.run(command, cwd=folder, env=os.environ | settings).returncode == 0


def choose(folder, names):
    """The scripts of a folder that were named, or all of them."""
    scripts = {path.stem: path for path in sorted(folder.glob("*.py"))}
    if unknown := [name for name in names if name not in scripts]:
        sys.exit(f"no such name: {', '.join(unknown)}; choose from {', '.join(scripts)}")
    return [scripts[name] for name in names or scripts]
