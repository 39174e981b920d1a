"""How far reported times are from those of an untraced run. Each figure is the best of several runs."""

import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from harness import WORKLOADS, Bench, Word, best_of, print_table

HOOKS = "-finstrument-functions"
RUNS = 7
UNITS_NS = {"us": 1e3, "ms": 1e6, "s": 1e9}


def quickest(bench: Bench, names: list[str], *command: Word, mode: str = "exact") -> dict[str, Any]:
    """Each function's figures from the run in which it took the least raw time."""
    rows = [
        row for _ in range(RUNS) for row in bench.profile(*command, options=["--mode", mode])["functions"]
    ]
    return {name: min((row for row in rows if row["name"] == name), key=raw_ns) for name in names}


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
    def untraced_ns(*arguments: str) -> float:
        return min(float(bench.run(plain, *arguments)) for _ in range(RUNS))

    steps = max(1, round(wanted_ns * 1000 / untraced_ns(kind, "1000", "1000")))
    calls = min(100_000, 10_000_000 // wanted_ns)
    arguments = [kind, str(steps), str(calls)]
    row = quickest(bench, ["repeat"], hooked, *arguments)["repeat"]
    peer_ns = best_of(3, {"": partial(uftrace_ns, bench, hooked, *arguments)})[""]
    return [kind, *verdict(row, untraced_ns(*arguments) * calls, calls), f"{peer_ns / calls:.1f}"]


def bodies(bench: Bench) -> None:
    plain = bench.compile("bodies", WORKLOADS / "bodies.c")
    hooked = bench.compile("bodies_hooked", HOOKS, WORKLOADS / "bodies.c")
    lengths_ns = (5, 20, 100, 1000, 10000)
    rows = [
        body_row(bench, plain, hooked, kind, ns) for kind in ("latency", "throughput") for ns in lengths_ns
    ]
    header = ["Bound by", "True", "Raw", "Reported", "Error", "Within it", "uftrace"]
    print_table("A loop of calls to one small function, ns a turn", header, rows)


def programs(bench: Bench) -> None:
    plain = bench.compile("known_shares", WORKLOADS / "known_shares.c")
    hooked = bench.compile("known_shares_hooked", HOOKS, WORKLOADS / "known_shares.c")
    phases = [line.split() for _ in range(RUNS) for line in bench.run(plain).splitlines()]
    true_ns = {name: min(float(ns) for other, ns in phases if other == name) for name, _ in phases}
    script = bench.duktape_round()
    duktape_ns = 1e9 * min(bench.seconds(bench.duktape("duktape"), script) for _ in range(RUNS))

    rows: list[list[object]] = []
    for mode in ("exact", "adaptive"):
        for name, row in quickest(bench, list(true_ns), hooked, mode=mode).items():
            rows.append([f"`{name}`", mode, *verdict(row, true_ns[name], 1e6)])
        row = quickest(bench, ["main"], bench.duktape("duktape_hooked", HOOKS), script, mode=mode)["main"]
        rows.append(["Duktape", mode, *verdict(row, duktape_ns, 1e6)])
    header = ["", "Mode", "True", "Raw", "Reported", "Error", "Within it"]
    print_table("The phases of known_shares.c, and Duktape, ms", header, rows)


def run(bench: Bench) -> None:
    bodies(bench)
    programs(bench)
