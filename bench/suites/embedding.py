"""What zones, a stopped tracer, filters and the memory profile cost, each beside its peer."""

import re
import shutil
from collections.abc import Callable
from functools import partial

from harness import WORKLOADS, Bench, Word, best_of, print_table

HOOKS = "-finstrument-functions"
ROUNDS = 9


def best_ns(bench: Bench, *command: Word, **settings: str) -> float:
    variables = {f"LIMBTRACE_{name.upper()}": value for name, value in settings.items()}
    return float(bench.run(*command, env=variables).split()[1])


def trials_of(bench: Bench) -> Callable[..., Callable[[], float]]:
    return lambda *command, **settings: partial(best_ns, bench, *command, **settings)


def with_zones(bench: Bench) -> Word:
    """The loop of tiny calls, with a zone in each function in place of its hooks."""
    text = (WORKLOADS / "tiny_calls.c").read_text()
    source = bench.scratch / "tiny_zones.c"
    source.write_text(re.sub(r"(NOINLINE void \w+\(void\)\n{)", r'\1 LIMBTRACE_ZONE("zone");', text))
    return bench.compile("tiny_zones", "-include", "limbtrace.h", source, "-ltrace")


def print_ratios(title: str, results: dict[str, float], peers: dict[str, str]) -> None:
    rows = [[name, results[name], peer, results[name] / results[peer]] for name, peer in peers.items()]
    print_table(title, ["Case", "ns", "Peer", "Ratio"], rows)


def measure_calls(bench: Bench) -> None:
    empty = bench.compile("tiny_empty", HOOKS, WORKLOADS / "tiny_calls.c")
    linked = bench.compile("tiny_linked", HOOKS, WORKLOADS / "tiny_calls.c", "-ltrace")
    zones = with_zones(bench)
    trial = trials_of(bench)
    trials = {
        "glibc's empty hooks": trial(empty),
        "hooked call": trial(linked, "30"),
        "zone": trial(zones, "30"),
        "stopped, linked": trial(linked, paused="1"),
        "stopped, under record": trial(bench.limbtrace, "record", "--paused", empty),
        "stopped zone": trial(zones, paused="1"),
        "kept by a filter": trial(linked, "30", never="main"),
        "left out by name": trial(linked, "30", only="main"),
        "left out by depth": trial(linked, "30", depth="1"),
    }
    peers = {name: "glibc's empty hooks" if "stopped" in name else "hooked call" for name in trials}
    print_ratios("One call", best_of(ROUNDS, trials), peers)


def measure_allocations(bench: Bench) -> None:
    program = bench.compile("tiny_allocations", HOOKS, WORKLOADS / "tiny_allocations.c")
    trial = trials_of(bench)
    trials = {
        "untraced": trial(program),
        "record --memory": trial(bench.limbtrace, "record", "--memory", program),
    }
    if shutil.which("valgrind"):
        trials["valgrind's massif"] = trial("valgrind", "--tool=massif", program)
    print_ratios("A malloc and a free", best_of(3, trials), dict.fromkeys(trials, "untraced"))


def run(bench: Bench) -> None:
    measure_calls(bench)
    measure_allocations(bench)
    shutil.rmtree(bench.scratch / "limbtrace.data")
