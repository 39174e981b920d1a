"""Time, memory and file size follow the contexts and threads, and not the calls."""

import shutil
from pathlib import Path

from harness import WORKLOADS, Bench, print_table


def measure(bench: Bench, program: Path, *arguments: int) -> list[object]:
    """Processor seconds, peak resident MB and file MB of one recording."""
    profile = bench.scratch / "growth.data"
    seconds, peak_mb = bench.usage(program, *map(str, arguments), env={"LIMBTRACE_OUT": profile})
    file_bytes = sum(path.stat().st_size for path in profile.glob("*/*.process"))
    shutil.rmtree(profile)
    return [seconds, peak_mb, file_bytes / 1e6]


def run(bench: Bench) -> None:
    flags = ["-finstrument-functions", "-pthread", "-ltrace"]
    tiny = bench.compile("tiny_linked", WORKLOADS / "tiny_calls.c", *flags)
    wide = bench.compile("many_contexts", WORKLOADS / "many_contexts.c", *flags)
    rows = [[f"10^{power} calls", *measure(bench, tiny, 10 ** (power - 5))] for power in (6, 9)]
    rows += [[f"{'1' * depth}0 contexts", *measure(bench, wide, depth, 1, 1)] for depth in (4, 5, 6)]
    rows += [[f"{count} threads", *measure(bench, wide, 2, count, 1)] for count in (100, 1000, 10000)]
    print_table("Recording in exact mode", ["", "Processor s", "Peak memory, MB", "File, MB"], rows)
