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
    """A round is timed by the thread's processor clock, so that other jobs do not count."""
    source = (WORKLOADS / "tiny_calls.c").read_text().replace("CLOCK_MONOTONIC", "CLOCK_THREAD_CPUTIME_ID")
    (bench.scratch / "timeline.c").write_text(source)
    program = bench.compile("timeline", "-finstrument-functions", "timeline.c")

    def ns_per_call(options: list[str]) -> float:
        output = bench.run(bench.limbtrace, "record", "-o", "timeline.data", *options, program, "20")
        shutil.rmtree(bench.scratch / "timeline.data")
        return float(output.split()[1])

    best = best_of(5, {name: partial(ns_per_call, options) for name, options in RECORDINGS.items()})
    rows = [[f"`{name}`", ns, ns / best["record"]] for name, ns in best.items()]
    print_table("A call of tiny_calls.c", ["Recording", "ns", "Ratio"], rows)
