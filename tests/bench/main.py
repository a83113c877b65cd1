"""Runs benchmark sections or parity checks, for ./dev bench and ./dev parity."""

import argparse
import sys

from peers import HERE, choose, run_script


def main():
    parser = argparse.ArgumentParser(prog="./dev")
    parser.add_argument("kind", choices=["bench", "parity"])
    parser.add_argument("names", nargs="*", help="the sections or checks to run; all by default")
    options = parser.parse_args()
    if options.kind == "bench":
        sections = choose(HERE / "sections", options.names)
        failed = [path for path in sections if not run_script(HERE / "section.py", path)]
    else:
        checks = choose(HERE.parent / "parity", options.names)
        failed = [path for path in checks if not run_script(path)]
    if failed:
        sys.exit(f"failed: {', '.join(path.stem for path in failed)}")


if __name__ == "__main__":
    main()
