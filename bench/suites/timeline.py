"""What `record --timeline` adds to the cost of a call."""

import shutil
from functools import partial

from harness import WORKLOADS, Bench, best_of, print_table

RECORDINGS = {
    "record": [],
    "record --timeline": ["--timeline"],
    "record --timeline-min 1us": ["--timeline-min=1us"],
}


def run(bench: Bench) -> None:
    program = bench.compile("tiny_calls_hooked", "-finstrument-functions", WORKLOADS / "tiny_calls.c")

    def ns_per_call(options: list[str]) -> float:
        output = bench.run(bench.limbtrace, "record", "-o", "timeline.data", *options, program, "40")
        shutil.rmtree(bench.scratch / "timeline.data")
        return float(output.split()[1])

    best = best_of(7, {name: partial(ns_per_call, options) for name, options in RECORDINGS.items()})
    rows = [[f"`{name}`", ns, ns / best["record"]] for name, ns in best.items()]
    print_table("A call of tiny_calls.c", ["Recording", "ns", "Ratio"], rows)
