"""The cost of sampling at 1 kHz, the share of complete stacks and the file's size, beside perf and gperftools."""

import re
import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import SOURCE, WORKLOADS, Bench, Word, print_table

ROUNDS = 15
RATE = "1000"
GPERFTOOLS = "libprofiler.so.0"


def limbtrace_stacks(bench: Bench) -> list[tuple[int, bool]]:
    bench.run(bench.limbtrace, "export", "--format=folded", "--metric=samples", "-o", "folded", "samples.data")
    lines = (bench.scratch / "folded").read_text().splitlines()
    return [(int(line.split()[-1]), bool(re.match(r"main[; ]", line))) for line in lines]


def perf_stacks(bench: Bench) -> list[tuple[int, bool]]:
    text = bench.run("perf", "script", "-i", "samples.data", "-F", "ip,sym", "--no-inline", "--max-stack", "1000")
    return [(1, " main\n" in stack + "\n") for stack in text.strip().split("\n\n")]


def gperftools_stacks(bench: Bench, program: Word) -> list[tuple[int, bool]]:
    lines = bench.run("google-pprof", "--collapsed", program, "samples.data").splitlines()
    return [(int(line.split()[-1]), bool(re.search(r"(^|;)main[<; ]", line))) for line in lines]


@dataclass
class Tool:
    name: str
    prefix: list[Word]
    stacks: Callable[[], list[tuple[int, bool]]]


def tools(bench: Bench, program: Word) -> list[Tool]:
    ours: list[Word] = ["env", f"LD_PRELOAD={bench.tracer}", "LIMBTRACE_MODE=sample", "LIMBTRACE_OUT=samples.data"]
    perf: list[Word] = ["perf", "record", "-q", "-F", RATE, "--call-graph", "dwarf", "-o", "samples.data", "--"]
    google: list[Word] = ["env", f"LD_PRELOAD={GPERFTOOLS}", "CPUPROFILE=samples.data", f"CPUPROFILE_FREQUENCY={RATE}"]
    return [
        Tool("limbtrace", ours, lambda: limbtrace_stacks(bench)),
        Tool("perf --call-graph dwarf", perf, lambda: perf_stacks(bench)),
        Tool("gperftools", google, lambda: gperftools_stacks(bench, program)),
    ]


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def slowdown_percent(bench: Bench, tool: Tool, command: list[Word]) -> float:
    """The median over pairs of runs, in alternating order. It includes the tool's start and end."""
    ratios = []
    for number in range(ROUNDS):
        remove(bench.scratch / "samples.data")
        prefixes: list[list[Word]] = [["env"], tool.prefix]
        order = 1 if number % 2 else -1
        plain, sampled = [bench.seconds(*prefix, *command) for prefix in prefixes[::order]][::order]
        ratios.append(sampled / plain)
    return 100 * (statistics.median(ratios) - 1)


def row(bench: Bench, tool: Tool, command: list[Word]) -> list[object]:
    slowdown = slowdown_percent(bench, tool, command)
    data = bench.scratch / "samples.data"
    size = sum(path.stat().st_size for path in [data, *data.rglob("*")] if path.is_file())
    stacks = tool.stacks()
    samples = sum(count for count, _ in stacks)
    complete = sum(count for count, reaches_main in stacks if reaches_main)
    return [tool.name, f"{slowdown:+.1f}%", samples, f"{100 * complete / samples:.1f}%", f"{size // 1024:,} KiB"]


def run(bench: Bench) -> None:
    pi = bench.compile("pi-stock", SOURCE / "examples" / "pi.c", "-lgmp")
    workloads: dict[str, list[Word]] = {
        "pi to 3 million places on the system's libgmp": [pi, "3000000"],
        "Duktape": [bench.duktape("duktape"), WORKLOADS / "test.js"],
    }
    for title, command in workloads.items():
        rows = [row(bench, tool, command) for tool in tools(bench, command[0])]
        print_table(f"Sampling at 1 kHz: {title}", ["Tool", "Slowdown", "Samples", "Reach main", "File"], rows)
