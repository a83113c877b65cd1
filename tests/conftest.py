"""Shared by the tests written in Python. ctest runs them, with ASSAY_BUILD set."""

import os
import subprocess
from pathlib import Path

import pytest

EXIT_SKIPPED = 77


def pytest_sessionfinish(session, exitstatus):
    """A file in which every test was skipped is no pass."""
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    ended_well = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if ended_well and "skipped" in stats and "passed" not in stats:
        session.exitstatus = EXIT_SKIPPED


@pytest.fixture(scope="session")
def source():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def build(source):
    return Path(os.environ.get("ASSAY_BUILD", source / "build"))


@pytest.fixture(scope="session")
def reference_data():
    if not os.environ.get("ASSAY_REFERENCE_DATA"):
        pytest.skip("needs ASSAY_REFERENCE_DATA")
    return Path(os.environ["ASSAY_REFERENCE_DATA"])


@pytest.fixture(scope="session")
def run():
    """Runs a command that must succeed, and returns its standard output."""

    def run(*command, env=None, **options):
        done = subprocess.run(
            [str(word) for word in command],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            **options,
        )
        if done.returncode != 0:
            output = f"{done.stdout[-2000:]}\n{done.stderr[-3000:]}"
            pytest.fail(f"{command[0]} exited with {done.returncode}\n{output}", pytrace=False)
        return done.stdout

    return run
