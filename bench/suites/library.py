"""What --library costs, and how true its shares are, on stock builds of GMP."""

import json
import os
import shutil
import statistics
from pathlib import Path

from harness import SOURCE, WORKLOADS, Bench, Word, print_table

ROUNDS = 11
FAT_GMP = Path(os.environ.get("FAT_GMP", SOURCE / "build-fat-gmp")) / "lib"


def record(bench: Bench, mode: str = "exact") -> list[Word]:
    shutil.rmtree(bench.scratch / "library.data", ignore_errors=True)
    return [bench.limbtrace, "record", "-o", "library.data", "--library", "libgmp", "--mode", mode, "--"]


def figures(output: str) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def cost_of_a_call(bench: Bench) -> None:
    program = bench.compile("library_calls", WORKLOADS / "library_calls.c", "-lgmp")
    launchers: dict[str, list[Word]] = {
        "untraced": [],
        **{f"--mode {mode}": record(bench, mode) for mode in ("exact", "adaptive", "count")},
    }
    if shutil.which("uftrace"):
        launchers["uftrace --force"] = ["uftrace", "record", "--force", "-d", "library.uftrace"]
    rounds = [
        {name: figures(bench.run(*words, program)) for name, words in launchers.items()}
        for _ in range(ROUNDS)
    ]
    functions = list(rounds[0]["untraced"])
    rows = [
        [name, *(min(each[name][function] for each in rounds) for function in functions)]
        for name in launchers
    ]
    print_table("A call into Debian's GMP, in ns", ["", *functions], rows)


def true_times(bench: Bench, program: Path, env: dict[str, Word]) -> dict[str, float]:
    return figures(bench.run(program, env=env))


def reported_times(bench: Bench, program: Path, env: dict[str, Word]) -> dict[str, float]:
    bench.run(*record(bench), program, env=env)
    functions = json.loads(bench.run(bench.limbtrace, "report", "--format", "json", "library.data"))[
        "functions"
    ]
    return {function["name"]: function["total_ns"] - function["off_cpu_ns"] for function in functions}


def shares(bench: Bench) -> None:
    """Both sides leave out the time off the processor, so that a busy machine matters less."""
    source = bench.scratch / "mpz_or_mpf.c"
    source.write_text(
        (WORKLOADS / source.name).read_text().replace("CLOCK_MONOTONIC", "CLOCK_THREAD_CPUTIME_ID")
    )
    program = bench.compile("mpz_or_mpf", source, "-lgmp")
    builds: dict[str, dict[str, Word]] = {"Debian's": {}}
    if FAT_GMP.exists():
        builds["conda-forge's"] = {"LD_LIBRARY_PATH": FAT_GMP}
    rows = []
    for name, env in builds.items():
        rounds = [
            (true_times(bench, program, env), reported_times(bench, program, env)) for _ in range(ROUNDS)
        ]
        for kind, runs in zip(("untraced", "reported"), zip(*rounds, strict=True), strict=True):
            percents = [100 * times["mpf_mul"] / (times["mpz_mul"] + times["mpf_mul"]) for times in runs]
            rows.append([name, kind, statistics.median(percents), min(percents), max(percents)])
    print_table("mpf_mul's share of mpz_or_mpf.c, in percent", ["GMP", "", "median", "least", "most"], rows)


def run(bench: Bench) -> None:
    cost_of_a_call(bench)
    shares(bench)
