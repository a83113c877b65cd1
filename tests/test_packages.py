"""Builds the .deb, the tarball and the wheel, and uses each of them outside the checkout.

Nothing is compiled again here. `./dev fresh` installs from a git URL, and under pipx and uv.
"""

import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet
import pytest

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
ON_DEBIAN = pytest.mark.skipif(
    not Path("/etc/debian_version").exists(), reason="needs Debian or Ubuntu"
)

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

WHICH_PYTHON = """
import sys
def grade(output, item):
    return {"other": sys.prefix.endswith("/other")}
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


def new_user(folder, **variables):
    """The options that run a command as an ordinary user, whose home is this new folder."""
    folder.mkdir()
    folder.chmod(0o777)
    return {"cwd": folder, "env": {"HOME": folder, "PATH": "/usr/bin:/bin", **variables}, **NOBODY}


def run_examples(run, assay, examples, user):
    names = ("summaries", "code", "support")
    for name in names:
        task, outputs = examples / name / "task.yaml", sorted(examples.glob(f"{name}/outputs/*"))
        printed = run(assay, "run", task, "--json", "--outputs", *outputs, **user)
        runs = [json.loads(line) for line in printed.splitlines()]
        assert [entry["complete"] for entry in runs] == [True] * len(outputs)
        assert any(score["value"] for entry in runs for score in entry["metrics"].values())
    boards = json.loads((user["cwd"] / "results/leaderboard.json").read_text())["boards"]
    assert len(boards) == len(names)
    assert "humaneval" in run(assay, "list", "tasks", **user)


@ON_DEBIAN
def test_deb_runs_the_examples_as_an_ordinary_user(pack, folder, run):
    deb = pack("DEB", "*.deb")
    contents = run("dpkg-deb", "--contents", deb)
    assert "LICENSE.utf8proc" in contents
    assert "_core" not in contents
    assert "libjansson" in run("dpkg-deb", "--field", deb, "Depends")
    run("dpkg-deb", "--extract", deb, folder / "deb")
    usr = folder / "deb/usr"
    run_examples(run, usr / "bin/assay", usr / "share/assay/examples", new_user(folder / "home"))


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


# ---- The wheel


@pytest.fixture(scope="module")
def venv(source, build, folder, run):
    """An environment that has the wheel. Its name has a space, which breaks a careless script."""
    if not Path("/etc/debian_version").exists():
        pytest.skip("needs Debian or Ubuntu")
    run(sys.executable, source / "python/make_wheel.py", build, folder / "wheel")
    (wheel,) = (folder / "wheel").iterdir()
    assert "-cp311-abi3-manylinux" in wheel.name or sys.version_info < (3, 11)
    venv = folder / "my venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--no-compile", wheel)
    return venv


@pytest.fixture(scope="module")
def site(venv):
    return next(venv.glob("lib/python*/site-packages"))


def test_wheel_runs_the_examples_as_an_ordinary_user(venv, prefix, folder, run):
    user = new_user(folder / "wheel-home")
    run_examples(run, venv / "bin/assay", prefix / "share/assay/examples", user)
    assert os.access(venv / "bin/assay-slurm", os.X_OK)


def test_wheel_needs_only_the_libraries_that_python_and_apt_do(site, run):
    linked = re.findall(r"=> (/.*) \(", run("ldd", site / "assay/assay"))
    outside = {Path(path).name.split(".")[0] for path in linked if str(site) not in path}
    assert outside <= {"libc", "libm", "libresolv", "libz", "libgcc_s", "libstdc++"}


def test_wheel_has_the_notices_of_its_libraries(site):
    (notices,) = site.glob("assay_harness-*.dist-info/licenses/bundled")
    listed = re.findall(r"^(\S+): \S+, from (\S+)=", (notices / "README").read_text(), re.MULTILINE)
    assert {"curl", "glib2.0", "gmp", "keyutils"} <= {source for _, source in listed}
    for name in [*(package for package, _ in listed), "LGPL-2.1", "LGPL-3", "GPL-3", "Apache-2.0"]:
        assert (notices / name).stat().st_size > 500
    assert (site / "textmetrics/LICENSE.utf8proc").exists()


def test_wheel_refuses_a_library_under_the_gpl(source):
    licence_of = runpy.run_path(source / "python/make_wheel.py")["licence_of"]
    with pytest.raises(SystemExit, match="library of readline; read its licence"):
        licence_of("readline")


@pytest.fixture
def other_python(tmp_path):
    """The `python3` of a user's PATH, which has no pyarrow."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "other"], check=True)
    return tmp_path / "other/bin/python3"


@pytest.fixture(params=[None, "pipx_metadata.json", "uv-receipt.toml"])
def receipt(request, venv):
    """What shows that pipx or uv made the environment; None for pip."""
    if request.param:
        (venv / request.param).touch()
    yield request.param
    if request.param:
        (venv / request.param).unlink()


def test_each_job_gets_the_right_python(venv, receipt, other_python, run, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"q": ["a"]}), tmp_path / "items.parquet")
    (tmp_path / "outputs.txt").write_text("a\n")
    (tmp_path / "grade.py").write_text(WHICH_PYTHON)
    task = {"name": "t", "data": "items.parquet", "prompt": "{{q}}", "metrics": ["is.other"]}
    scorers = {"scorers": {"is": {"python": "grade.py:grade"}}}
    (tmp_path / "task.yaml").write_text(json.dumps(task | scorers))

    def uses_other(*options, **variables):
        command = [venv / "bin/assay", "run", "task.yaml", "--outputs", "outputs.txt", "--json"]
        env = {"PATH": other_python.parent, "XDG_CACHE_HOME": tmp_path / "cache", **variables}
        summary = json.loads(run(*command, *options, cwd=tmp_path, env=env))
        return summary["metrics"]["is.other"]["value"]

    assert uses_other() == bool(receipt)
    assert not uses_other(PATH=tmp_path)
    assert uses_other(ASSAY_PYTHON=other_python)
    assert not uses_other("--python", venv / "bin/python", ASSAY_PYTHON=other_python)


def test_command_and_textmetrics_import_nothing_heavy(venv, run):
    listing = "import sys, {}; print(*sys.modules)"
    usual, command, library = (
        set(run(venv / "bin/python", "-c", listing.format(name), env={"PYTHONPATH": ""}).split())
        for name in ("os", "_assay_command", "textmetrics")
    )
    assert command - usual == {"_assay_command"}
    assert not library & {"assay", "numpy", "pyarrow", "subprocess"}
    assert run(venv / "bin/assay-harness", "--version") == run(venv / "bin/assay", "--version")


def test_a_build_names_all_that_it_lacks(source, tmp_path):
    nothing = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("LIBRARY", "PACKAGE")]
    command = ["cmake", "-GNinja", f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", *nothing, source]
    env = os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    named = re.search("sudo apt install (.*)", done.stderr)[1].split()
    installed = re.findall(r"(\S*lib\S+-dev):", (source / "dev").read_text().split("DEVELOPER")[0])
    assert done.returncode != 0
    assert set(named) == set(installed) - {"libc6-dev"}
    assert [name for name in named if name not in (source / "docs/install.md").read_text()] == []


def score_files(run, site, *paths):
    return json.loads(
        run(sys.executable, "-S", "-c", SCORE_FILES, *paths, env={"PYTHONPATH": site})
    )


def test_python_package_stands_alone(site, run, tmp_path):
    extension = next(site.glob("textmetrics/_core*.so"))
    usual = re.compile("libc|libm|libgmp-[0-9a-f]+|libpthread|ld-linux.*")
    assert all(map(usual.fullmatch, needed_libraries(run, extension)))
    assert global_symbols(run, "--dynamic", extension) == {"PyInit__core"}
    assert (site / "assay/py.typed").exists()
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
