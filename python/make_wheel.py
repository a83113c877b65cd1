"""Makes the wheel that needs nothing but Python: make_wheel.py BUILD FOLDER

BUILD has the target `wheel` built. The libraries that it links go in the wheel, with their
notices, which come from the packages of Debian or Ubuntu.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# What a wheel may bundle, by source package. Each licence is the shared library's own, whatever
# the package's tools have, and lets a program under the MIT licence ship with it.
BUNDLED = {
    "Apache-2.0": "cld2 openssl simdjson",
    "BSD-2-Clause": "libonig",
    "BSD-3-Clause": "libssh2 libzstd p11-kit pcre2",
    "BSD-Attribution-HPND-disclaimer": "cyrus-sasl2",
    "curl": "curl",
    "LGPL-2.1-only": "libseccomp",
    "LGPL-2.1-or-later": "glib2.0 gnutls28 keyutils libcsv libssh libtasn1-6 rtmpdump",
    "LGPL-3.0-or-later": "gmp libidn2 libunistring nettle",
    "MIT": "brotli e2fsprogs jansson jq krb5 libffi libpsl libyaml nghttp2 nghttp3 ngtcp2",
    "OLDAP-2.8": "openldap",
}
LICENCES = {source: licence for licence, sources in BUNDLED.items() for source in sources.split()}

COMMON_LICENCES = Path("/usr/share/common-licenses")
PREFACE = """\
assay_harness.libs holds these libraries, as the system's packages built them but for their names
and search paths. You may replace any with your own build. Each notice is beside this file, with
the licences that it refers to. `apt-get source SOURCE=VERSION` fetches a library's source, and
https://snapshot.debian.org keeps every version of Debian's.

A notice covers a whole source package, so it may name the GPL for tools that are not here. That of
e2fsprogs leaves out libcom_err's own permissive terms, which are in its source, under lib/et:
Copyright 1987, 1988 by MIT Student Information Processing Board.

"""


def run(*command: str | Path) -> str:
    """Finds the tools that are installed beside this Python too."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}{command[0]} failed")
    return done.stdout


def unpack(folder: Path) -> Path:
    """Replaces the folder's wheel with its tree."""
    (wheel,) = folder.iterdir()
    run("wheel", "unpack", "--dest", folder, wheel)
    wheel.unlink()
    (tree,) = folder.iterdir()
    return tree


def linked_files(program: Path) -> dict[str, Path]:
    """Its libraries and theirs, by the names that it asks for."""
    found = re.findall(r"(\S+) => (/.*) \(", run("ldd", program))
    return {name: Path(path).resolve() for name, path in found}


def mark_glib_for_bundling(program: Path) -> None:
    """auditwheel counts on every system for GLib, which a server may lack or have too old. It does
    bundle the same file under its full name."""
    name = "libglib-2.0.so.0"
    run("patchelf", "--replace-needed", name, linked_files(program)[name].name, program)


def bundled_packages(tree: Path, program: Path) -> list[str]:
    originals = {path.name: path for path in linked_files(program).values()}
    # auditwheel puts a hash in each name. A package may list /lib for what is now /usr/lib.
    names = (re.sub(r"-[0-9a-f]{8}\.", ".", each.name, count=1) for each in tree.glob("*.libs/*"))
    patterns = ["*" + str(originals[name]).removeprefix("/usr") for name in names]
    owners = run("dpkg-query", "--search", *patterns).splitlines()
    return sorted({owner.split(":")[0] for owner in owners})


def licence_of(source: str) -> str:
    if source not in LICENCES:
        sys.exit(
            f"the wheel would bundle a library of {source}; read its licence, and add it to "
            f"BUNDLED in {__file__} if that allows it"
        )
    return LICENCES[source]


def add_notices(tree: Path, packages: list[str]) -> None:
    (info,) = tree.glob("*.dist-info")
    folder = info / "licenses/bundled"
    folder.mkdir()
    index, licences = PREFACE, {"MIT"}
    # The LGPL's third version only adds to the GPL's.
    texts = {"GPL-3", "LGPL-3"}
    for package in packages:
        fields = "${source:Package} ${source:Version}\n"
        source, version = run("dpkg-query", "--show", "--showformat", fields, package).split()[:2]
        licences.add(licence_of(source))
        index += f"{package}: {licence_of(source)}, from {source}={version}\n"
        notice = Path(shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package))
        texts.update(re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text(errors="replace")))
    for text in COMMON_LICENCES.iterdir():
        if text.name in texts:
            shutil.copy(text, folder)
    (folder / "README").write_text(index)

    metadata, own = info / "METADATA", "License-Expression: MIT\n"
    whole = own.replace("MIT", " AND ".join(sorted(licences)))
    whole += "".join(f"License-File: bundled/{name}\n" for name in sorted(os.listdir(folder)))
    metadata.write_bytes(metadata.read_bytes().replace(own.encode(), whole.encode(), 1))


def make_wheel(build: Path, destination: Path, work: Path) -> None:
    plain, marked, repaired = work / "plain", work / "marked", work / "repaired"
    built = f"--config-settings=cmake.define.ASSAY_WHEEL_FROM={build.resolve()}"
    run("pip", "wheel", "--no-deps", built, "--wheel-dir", plain, Path(__file__).parents[1])
    tree = unpack(plain)
    mark_glib_for_bundling(tree / "assay/assay")
    marked.mkdir()
    run("wheel", "pack", "--dest-dir", marked, tree)
    run("auditwheel", "repair", "-z", "0", "--wheel-dir", repaired, *marked.iterdir())
    tree = unpack(repaired)
    add_notices(tree, bundled_packages(tree, build / "assay"))
    destination.mkdir(parents=True, exist_ok=True)
    run("wheel", "pack", "--dest-dir", destination, tree)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make_wheel(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
