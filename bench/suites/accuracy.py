"""How far reported times are from those of an untraced run. Each figure is the best of several runs."""

import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from harness import WORKLOADS, Bench, Word, best_of, print_table

HOOKS = "-finstrument-functions"
ALIGNED = "-falign-loops=64"  # or where the hooks happen to put a loop changes its speed
RUNS = 15
UNITS_NS = {"us": 1e3, "ms": 1e6, "s": 1e9}


def compare(
    bench: Bench, untraced_ns: Callable[[], dict[str, float]], *command: Word, mode: str = "exact"
) -> dict[str, tuple[Any, float]]:
    """Each function's figures and true time. The runs take turns, as the machine's speed drifts."""
    runs = [(untraced_ns(), bench.profile(*command, options=["--mode", mode])) for _ in range(RUNS)]
    rows = [row for _, report in runs for row in report["functions"]]
    return {
        name: (min((row for row in rows if row["name"] == name), key=raw_ns), min(ns[name] for ns, _ in runs))
        for name in runs[0][0]
    }


def raw_ns(row: Any) -> float:
    return float(row["total_ns"] + row["overhead_ns"])


def verdict(row: Any, true_ns: float, unit_ns: float) -> list[object]:
    """A difference of 3% is put down to the machine: the true time comes from another run."""
    within = abs(row["total_ns"] - true_ns) <= row["error_ns"] + 0.03 * true_ns
    figures = [true_ns, raw_ns(row), row["total_ns"], row["error_ns"]]
    return [*(f"{figure / unit_ns:.1f}" for figure in figures), "yes" if within else "NO"]


def uftrace_ns(bench: Bench, *command: Word) -> float:
    bench.run("uftrace", "record", "--no-libcall", "--no-event", "-d", "uftrace.data", *command)
    total, unit = re.findall(r"([\d.]+) +(\w+) .* repeat", bench.run("uftrace", "report", "--no-pager"))[0]
    shutil.rmtree(bench.scratch / "uftrace.data")
    return float(total) * UNITS_NS[unit]


def body_row(bench: Bench, plain: Path, hooked: Path, kind: str, wanted_ns: int) -> list[object]:
    step_ns = min(float(bench.run(plain, kind, "1000", "1000")) for _ in range(RUNS)) / 1000
    steps, calls = max(1, round(wanted_ns / step_ns)), min(1_000_000, 20_000_000 // wanted_ns)
    arguments = [kind, str(steps), str(calls)]
    times = compare(
        bench, lambda: {"repeat": calls * float(bench.run(plain, *arguments))}, hooked, *arguments
    )
    peer_ns = best_of(3, {"": partial(uftrace_ns, bench, hooked, *arguments)})[""]
    return [kind, *verdict(*times["repeat"], calls), f"{peer_ns / calls:.1f}"]


def bodies(bench: Bench) -> None:
    plain = bench.compile("bodies", ALIGNED, WORKLOADS / "bodies.c")
    hooked = bench.compile("bodies_hooked", ALIGNED, HOOKS, WORKLOADS / "bodies.c")
    lengths_ns = (5, 20, 100, 1000, 10000)
    rows = [
        body_row(bench, plain, hooked, kind, ns) for kind in ("latency", "throughput") for ns in lengths_ns
    ]
    header = ["Bound by", "True", "Raw", "Reported", "Error", "Within it", "uftrace"]
    print_table("A loop of calls to one small function, ns a turn", header, rows)


def programs(bench: Bench) -> None:
    plain = bench.compile("known_shares", WORKLOADS / "known_shares.c")
    hooked = bench.compile("known_shares_hooked", HOOKS, WORKLOADS / "known_shares.c")
    script, duktape = bench.duktape_round(), bench.duktape("duktape")
    hooked_duktape = bench.duktape("duktape_hooked", HOOKS)

    def phases_ns() -> dict[str, float]:
        return {name: float(ns) for name, ns in map(str.split, bench.run(plain).splitlines())}

    def duktape_ns() -> dict[str, float]:
        return {"main": 1e9 * bench.seconds(duktape, script)}

    rows: list[list[object]] = []
    for mode in ("exact", "adaptive"):
        for name, (row, true_ns) in compare(bench, phases_ns, hooked, mode=mode).items():
            rows.append([f"`{name}`", mode, *verdict(row, true_ns, 1e6)])
        row, true_ns = compare(bench, duktape_ns, hooked_duktape, script, mode=mode)["main"]
        rows.append(["Duktape", mode, *verdict(row, true_ns, 1e6)])
    header = ["", "Mode", "True", "Raw", "Reported", "Error", "Within it"]
    print_table("The phases of known_shares.c, and Duktape, ms", header, rows)


def run(bench: Bench) -> None:
    bodies(bench)
    programs(bench)
