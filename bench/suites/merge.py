"""How the time and memory of `merge` grow with the number of profiles."""

import shutil
from pathlib import Path

from harness import Bench, print_table
from wide import wide_program

COUNTS = [10, 100, 1000]


def megabytes(paths: list[Path]) -> float:
    return sum(file.stat().st_size for path in paths for file in path.glob("*/*")) / 1e6


def run(bench: Bench) -> None:
    folder = bench.scratch / "merge"
    shutil.rmtree(folder, ignore_errors=True)
    (bench.scratch / "wide.c").write_text(wide_program(8))
    program = bench.compile("wide", "-O0", "-finstrument-functions", "wide.c")
    profiles = [folder / str(number) for number in range(COUNTS[-1])]
    for profile in profiles:
        bench.run(bench.limbtrace, "record", "-o", profile, program)
    rows = []
    for count in COUNTS:
        result = folder / f"sum-{count}"
        seconds, peak_mb = bench.usage(bench.limbtrace, "merge", "-o", result, *profiles[:count])
        rows.append(
            [count, megabytes(profiles[:count]), megabytes([result]), 1000 * seconds / count, peak_mb]
        )
    shutil.rmtree(folder)
    header = ["Profiles", "Input, MB", "Result, MB", "CPU ms a profile", "Peak memory, MB"]
    print_table("Merging recordings of 511 contexts", header, rows)
