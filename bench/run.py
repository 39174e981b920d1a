"""Run benchmark suites against an installed limbtrace."""

import argparse
import importlib
from pathlib import Path

from harness import SOURCE, Bench


def main() -> None:
    names = sorted(path.stem for path in (SOURCE / "bench" / "suites").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True, help="where limbtrace is installed")
    parser.add_argument("--scratch", type=Path, required=True, help="a directory for what the suites build")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)} (default: all)")
    options = parser.parse_args()
    for name in set(options.suites) - set(names):
        parser.error(f"no suite is named {name}; choose from {', '.join(names)}")
    options.scratch.mkdir(parents=True, exist_ok=True)
    for name in options.suites or names:
        importlib.import_module(f"suites.{name}").run(
            Bench(options.prefix.resolve(), options.scratch.resolve())
        )


if __name__ == "__main__":
    main()
