"""What a traced call costs, beside uftrace, gprof and the two clock reads that timing it needs."""

import os
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from harness import WORKLOADS, Bench, Word, best_of, print_table

FLOOR = "two clock reads"
MODES = ["exact", "adaptive", "count"]
HOOKS = "-finstrument-functions"

Recorder = tuple[Sequence[Word], Mapping[str, Word]]


def recorders(bench: Bench, plain: Path, hooked: Path, gprof: Path) -> dict[str, Recorder]:
    floor = bench.compile("clock_floor.so", "-shared", "-fPIC", WORKLOADS / "clock_floor.c")
    tracer = {"LD_PRELOAD": str(bench.tracer), "LIMBTRACE_OUT": "calls.data"}
    return {
        "untraced": ([plain], {}),
        "glibc's empty hooks": ([hooked], {}),
        "gprof": ([gprof], {}),
        FLOOR: ([hooked], {"LD_PRELOAD": floor}),
        **{f"limbtrace, {mode}": ([hooked], {**tracer, "LIMBTRACE_MODE": mode}) for mode in MODES},
        "uftrace": (["uftrace", "record", "--no-libcall", "--no-event", "-d", "calls.data", hooked], {}),
    }


def discard_profile(bench: Bench) -> None:
    shutil.rmtree(bench.scratch / "calls.data", ignore_errors=True)


def print_costs(title: str, ns: Mapping[str, float]) -> None:
    rows = [[name, cost, cost / ns[FLOOR], cost / ns["uftrace"]] for name, cost in ns.items()]
    print_table(title, ["", "ns a call", "to the clock reads", "to uftrace"], rows)


def printed_cost_ns(bench: Bench, command: Sequence[Word], env: Mapping[str, Word]) -> float:
    output = bench.run(*command, "20", env=env)
    discard_profile(bench)
    return float(output.split()[1])


def tiny_calls(bench: Bench) -> None:
    builds: dict[str, list[str]] = {"tiny": [], "tiny_hooked": [HOOKS], "tiny_gprof": ["-pg"]}
    programs = (bench.compile(name, *flags, WORKLOADS / "tiny_calls.c") for name, flags in builds.items())
    trials = {
        name: partial(printed_cost_ns, bench, *tool) for name, tool in recorders(bench, *programs).items()
    }
    print_costs("tiny_calls.c, best round", best_of(9, trials))


def kernel_calls(bench: Bench) -> None:
    plain, hooked = (
        bench.compile(library, WORKLOADS / "kernel_calls.c", f"-l{library}", "-lgmp", "-lm")
        for library in ("limbtrace-mpn", "limbtrace-mpn-instrument")
    )
    tools = recorders(bench, plain, hooked, plain)
    del tools["gprof"]
    tools["uftrace"] = (["uftrace", "record", "--force", "--no-event", "-d", "calls.data", plain], {})
    trials = {name: partial(printed_cost_ns, bench, *tool) for name, tool in tools.items()}
    print_costs("kernel_calls.c, best round; uftrace hooks the PLT", best_of(9, trials))


def duktape(bench: Bench) -> None:
    script = bench.duktape_round()
    hooked = bench.duktape("duktape_hooked", HOOKS)
    tools = recorders(bench, bench.duktape("duktape"), hooked, bench.duktape("duktape_gprof", "-pg"))
    calls = bench.profile(hooked, script, options=["--mode", "count"])["calls"]

    def cost_ns(command: Sequence[Word], env: Mapping[str, Word]) -> float:
        seconds = bench.seconds(*command, script, env=env)
        discard_profile(bench)
        return seconds * 1e9 / int(calls)

    trials = {name: partial(cost_ns, *recorder) for name, recorder in tools.items()}
    print_costs(f"Duktape, the whole run divided by its {calls:,} calls", best_of(3, trials))


def second_thread(bench: Bench) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        print("\nSkipped the second thread: there is one processor.")
        return
    program = bench.compile("parallel_calls", HOOKS, WORKLOADS / "parallel_calls.c", "-pthread", "-ltrace")

    def cost_ns(preload: Word, threads: int) -> float:
        output = bench.run(program, str(threads), env={"LIMBTRACE_OUT": "calls.data", "LD_PRELOAD": preload})
        discard_profile(bench)
        return max(map(float, output.split()))

    hooks = {FLOOR: bench.scratch / "clock_floor.so", "limbtrace": bench.tracer}
    ns = best_of(25, {f"{name} {n}": partial(cost_ns, hooks[name], n) for name in hooks for n in (1, 2)})
    rows = [[name, ns[f"{name} 1"], ns[f"{name} 2"], ns[f"{name} 2"] / ns[f"{name} 1"]] for name in hooks]
    print_table("Threads that call at once: ns a call of the slower one", ["", "One", "Two", "Ratio"], rows)


def run(bench: Bench) -> None:
    tiny_calls(bench)
    kernel_calls(bench)
    second_thread(bench)
    duktape(bench)
