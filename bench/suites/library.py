"""What --library costs, and how true its shares are, on stock builds of GMP."""

import json
import os
import shutil
from pathlib import Path

from harness import SOURCE, WORKLOADS, Bench, Word, print_table

ROUNDS = 3
FAT_GMP = Path(os.environ.get("FAT_GMP", SOURCE / "build-fat-gmp")) / "lib"
CALLERS = ("mpz_mul", "mpf_mul")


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
        for kind, measure in ("untraced", true_times), ("reported", reported_times):
            runs = [measure(bench, program, env) for _ in range(ROUNDS)]
            small, large = (min(times[caller] for times in runs) / 1e6 for caller in CALLERS)
            rows.append([name, kind, small, large, 100 * large / (small + large)])
    print_table("mpz_or_mpf.c", ["GMP", "", "mpz_mul, ms", "mpf_mul, ms", "mpf_mul's share, %"], rows)


def run(bench: Bench) -> None:
    cost_of_a_call(bench)
    shares(bench)
