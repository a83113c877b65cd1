"""Builds the .deb, the tarball and the wheel, and uses each of them outside the checkout."""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}

C_PROGRAM = r"""
#include <stdio.h>
#include <textmetrics.h>

int main(void) {
    const char *metric = "rouge1";
    tm_settings settings = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE)};
    tm_batch batch = {.items = 1};
    batch.columns[TM_PREDICTION].texts = &(tm_text){"a b c", 5};
    batch.columns[TM_REFERENCE].texts = &(tm_text){"a", 1};
    tm_error error;
    tm_evaluator *evaluator = tm_evaluator_new(&metric, 1, &settings, &error);
    tm_evaluator_add(evaluator, &batch, &error);
    printf("%g", tm_evaluator_finish(evaluator, &error)->scores[0].value);
}
"""

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(textmetrics 0.1 REQUIRED)
add_executable(shared main.c)
target_link_libraries(shared textmetrics::textmetrics)
add_executable(static main.c)
target_link_libraries(static textmetrics::static)
"""

SCORE_FILES = """
import json, sys, textmetrics
texts = [open(path, encoding="utf-8").read().split("\\n")[:-1] for path in sys.argv[1:]]
scores = textmetrics.score(*texts, compat=True)
print(json.dumps({name: score["value"] for name, score in scores.items()}))
"""


@pytest.fixture(scope="module")
def folder():
    """Unlike pytest's own folders, this one is open to other users."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def pack(build, folder, run):
    def pack(generator, pattern):
        run("cpack", "--config", build / "CPackConfig.cmake", "-G", generator, "-B", folder)
        return next(folder.glob(pattern))

    return pack


@pytest.fixture(scope="module")
def prefix(pack, folder, run):
    """The unpacked tarball."""
    (folder / "tarball").mkdir()
    run("tar", "xf", pack("TGZ", "*.tar.gz"), "--strip-components=1", "-C", folder / "tarball")
    return folder / "tarball"


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libtextmetrics.a")).parent


def needed_libraries(run, path):
    return set(re.findall(r"NEEDED.*\[([\w-]+)", run("readelf", "-d", path, env={"LC_ALL": "C"})))


def global_symbols(run, *arguments):
    listing = run("nm", "--defined-only", "--extern-only", *arguments)
    return set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="needs Debian or Ubuntu")
def test_deb_runs_the_examples_as_an_ordinary_user(pack, folder, run):
    deb = pack("DEB", "*.deb")
    assert "LICENSE.utf8proc" in run("dpkg-deb", "--contents", deb)
    assert "libjansson" in run("dpkg-deb", "--field", deb, "Depends")
    run("dpkg-deb", "--extract", deb, folder / "deb")
    assay, home = folder / "deb/usr/bin/assay", folder / "home"
    home.mkdir()
    home.chmod(0o777)
    user = {"cwd": home, "env": {"HOME": home, "PATH": "/usr/bin:/bin"}, **NOBODY}
    for name in ("summaries", "code"):
        example = folder / "deb/usr/share/assay/examples" / name
        outputs = sorted(example.glob("outputs/*.jsonl"))
        printed = run(assay, "run", example / "task.yaml", "--json", "--outputs", *outputs, **user)
        runs = [json.loads(line) for line in printed.splitlines()]
        assert [entry["complete"] for entry in runs] == [True] * len(outputs)
        assert any(score["value"] for entry in runs for score in entry["metrics"].values())
    assert len(json.loads((home / "results/leaderboard.json").read_text())["boards"]) == 2
    assert "humaneval" in run(assay, "list", "tasks", **user)


def test_manual_completion_and_slurm_script_are_installed(prefix, run):
    assert re.search(r"^\.TH", (prefix / "share/man/man1/assay.1").read_text(), re.MULTILINE)
    completion = prefix / "share/bash-completion/completions/assay"
    assert "assay" in run("bash", "-c", '. "$0" && complete -p assay', completion)
    assert os.access(prefix / "bin/assay-slurm", os.X_OK)


def test_libraries_export_exactly_the_api(prefix, libraries, run):
    header = (prefix / "include/textmetrics.h").read_text()
    api = set(re.findall(r"^TM_API [^(]*?(\w+)\(", header, re.MULTILINE))
    assert "tm_evaluator_new" in api
    assert global_symbols(run, "--dynamic", libraries / "libtextmetrics.so") == api
    assert global_symbols(run, libraries / "libtextmetrics.a") == api


@pytest.mark.parametrize("static", [False, True])
def test_c_program_builds_with_pkg_config(static, libraries, run, tmp_path):
    (tmp_path / "main.c").write_text(C_PROGRAM)
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "textmetrics"]
    flags = run(*query, env={"PKG_CONFIG_PATH": libraries / "pkgconfig"}).split()
    run("cc", "main.c", *["-static"] * static, *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out", env={"LD_LIBRARY_PATH": libraries}) == "0.5"
    assert ("libtextmetrics" in needed_libraries(run, tmp_path / "a.out")) != static


def test_c_program_builds_with_cmake(prefix, run, tmp_path):
    (tmp_path / "main.c").write_text(C_PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    run("cmake", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", ".", cwd=tmp_path)
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "shared") == run(tmp_path / "static") == "0.5"
    assert "libtextmetrics" not in needed_libraries(run, tmp_path / "static")


@pytest.fixture(scope="module", params=["wheel", "git"])
def site(request, source, folder, run):
    """A folder that pip has installed the package in."""
    pip = [sys.executable, "-m", "pip", "--no-cache-dir"]
    if request.param == "wheel":
        run(*pip, "wheel", "--wheel-dir", folder, source)
        package = next(folder.glob("*.whl"))
        assert "-cp311-abi3-" in package.name or sys.version_info < (3, 11)
    elif (source / ".git").exists() and shutil.which("git"):
        package = f"git+{source.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    run(*pip, "install", "--target", folder / request.param, package)
    return folder / request.param


def score_files(run, site, *paths):
    return json.loads(
        run(sys.executable, "-S", "-c", SCORE_FILES, *paths, env={"PYTHONPATH": site})
    )


def test_python_package_stands_alone(site, run, tmp_path):
    extension = next(site.glob("textmetrics/_core*.so"))
    usual = re.compile("libc|libm|libgmp|libpthread|ld-linux.*")
    assert all(map(usual.fullmatch, needed_libraries(run, extension)))
    assert global_symbols(run, "--dynamic", extension) == {"PyInit__core"}
    assert {"py.typed", "_core.pyi"} <= set(os.listdir(site / "textmetrics"))
    (tmp_path / "predictions").write_text("a b c\n")
    (tmp_path / "references").write_text("a\n")
    assert (
        score_files(run, site, tmp_path / "predictions", tmp_path / "references")["rouge1"] == 0.5
    )


def test_python_package_equals_rouge_score_on_cnndm(site, reference_data, run):
    expected = json.loads((reference_data / "expected.json").read_text())["cnndm"]["rouge-score"]
    files = [reference_data / "cnndm" / name for name in ("simcls.txt", "reference.txt")]
    assert score_files(run, site, *files) == pytest.approx(expected, abs=1e-12)
