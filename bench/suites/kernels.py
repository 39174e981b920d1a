"""The kernels beside Debian's GMP, conda-forge's fat GMP and the processor's limit; alone and in programs."""

import functools
import itertools
import math
import os
import re
import resource
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness import SOURCE, WORKLOADS, Bench, Word, best_of, print_table

SIZES = [*range(1, 14), 15, 16, 17, 23, 24, 31, 32, 47, 64, 100, 127, 255, 500, 1000]
SHOWN_SIZES = [1, 2, 4, 7, 16, 31, 100, 1000]
SMALLEST_JUDGED_SIZE = 4
PRODUCT_SIZES = [4, 8, 12, 16, 24, 32, 64, 96, 160, 256, 500, 1000]
PASSES, ROUNDS_PER_PASS, PROGRAM_ROUNDS = 250, 3, 25
OURS = "limbtrace"
FAT_GMP = Path(os.environ.get("FAT_GMP", SOURCE / "build-fat-gmp")) / "lib/libgmp.so.10"

# Cycles for a limb or a product on Zen 5, which in a cycle stores 64 bytes, counts the bits of four limbs and
# passes on one carry. The divisions are bound by a chain of two multiplications and some additions.
CYCLE_LIMITS = {"divrem": 11.0, "div": 8.0, "shift|copy|com": 0.125, "popcount": 0.25, "": 1.0}
# With IFMA it also makes eight whole products of 52-bit digits, and vectors need no carry chain.
if "avx512ifma" in Path("/proc/cpuinfo").read_text():
    CYCLE_LIMITS = {"basecase|redc": (64 / 52) ** 2 / 8, "^(rsh1)?(add|sub)_n": 0.125} | CYCLE_LIMITS
PRODUCTS_PER_LIMB_SQUARED = {"mul_basecase": 1.0, "redc_1": 1.0, "redc_2": 1.0}
PRODUCTS_PER_LIMB_SQUARED |= {"sqr_basecase": 0.5, "mullo_basecase": 0.5}

Ticks = dict[str, dict[int, dict[str, float]]]
"""The ticks for one call, by kernel, size and library."""


def find_peers(bench: Bench) -> dict[str, Path]:
    peers = {"Debian": Path(bench.run("gcc", "-print-file-name=libgmp.so.10").strip())}
    if FAT_GMP.exists():
        return peers | {"conda-forge": FAT_GMP}
    print("conda-forge's GMP is left out: install micromamba to compare with it")
    return peers


def time_kernels(bench: Bench, program: Path, libraries: Mapping[str, Path]) -> tuple[Ticks, float]:
    """Also returns the ticks in a cycle. Many short passes give each kernel its chance of a quiet moment.

    Each kernel has its own process: a call that has had other targets takes two cycles more than a PLT's.
    """
    kernels = [
        line.split()[0] for line in bench.run(program, "1", "all", "1", libraries[OURS]).splitlines()[1:]
    ]
    ticks: Ticks = defaultdict(lambda: defaultdict(dict))
    cycle_ticks = math.inf
    for _, wanted in itertools.product(range(PASSES), kernels):
        output = bench.run(
            program, str(ROUNDS_PER_PASS), wanted, ",".join(map(str, SIZES)), *libraries.values()
        )
        heading, *rows = map(str.split, output.splitlines())
        cycle_ticks = min(cycle_ticks, float(heading[1]))
        for kernel, size, *times in rows:
            best = ticks[kernel][int(size)]
            for library, time in zip(libraries, times, strict=True):
                if time != "nan":
                    best[library] = min(best.get(library, math.inf), float(time))
    return ticks, cycle_ticks


def print_products(bench: Bench, program: Path, peers: Mapping[str, Path], ours: Path) -> None:
    """These call other functions, so each library has its own process. Ours is preloaded over Debian's."""
    preloads = {peer: [gmp] for peer, gmp in peers.items()} | {OURS: [ours, peers["Debian"]]}
    sizes = ",".join(map(str, PRODUCT_SIZES))
    ticks: Ticks = defaultdict(lambda: defaultdict(dict))
    for _, function, library in itertools.product(range(PASSES), ("mul_n", "sqr"), preloads):
        env = {"LD_PRELOAD": " ".join(map(str, preloads[library]))}
        output = bench.run(program, str(ROUNDS_PER_PASS), function, sizes, preloads[library][0], env=env)
        for _name, size, time in map(str.split, output.splitlines()[1:]):
            best = ticks[function][int(size)]
            best[library] = min(best.get(library, math.inf), float(time))
    print_table(
        "Ticks per call, by size (and speed relative to the faster GMP)",
        ["Limbs", *(f"`mpn_{function}`" for function in ticks)],
        [
            [
                size,
                *(f"{by_size[size][OURS]:,.0f} ({speedup(by_size[size]):.2f})" for by_size in ticks.values()),
            ]
            for size in PRODUCT_SIZES
        ],
    )


def work(kernel: str, size: int) -> float:
    """Limbs, or products of limbs for a quadratic kernel."""
    share = PRODUCTS_PER_LIMB_SQUARED.get(kernel)
    return size if share is None else share * size * size + (1 - share) * size


def limit(kernel: str) -> float:
    return next(cycles for pattern, cycles in CYCLE_LIMITS.items() if re.search(pattern, kernel))


def speedup(times: Mapping[str, float]) -> float:
    return min(time for library, time in times.items() if library != OURS) / times[OURS]


def cell(kernel: str, size: int, times: Mapping[str, float]) -> str:
    return f"{times[OURS] / work(kernel, size):.3g} ({speedup(times):.2f})"


def print_kernels(ticks: Ticks, cycle_ticks: float) -> None:
    rows: list[list[object]] = []
    judged: list[float] = []
    for kernel, sizes in ticks.items():
        ratios = [
            speedup(times) for size, times in sizes.items() if size >= SMALLEST_JUDGED_SIZE or len(sizes) == 1
        ]
        judged += ratios
        cells = [cell(kernel, size, sizes[size]) if size in sizes else "" for size in SHOWN_SIZES]
        bound = limit(kernel) * cycle_ticks if len(sizes) > 1 else ""
        rows.append([f"`{kernel}`", *cells, bound, min(ratios), statistics.geometric_mean(ratios)])
    print_table(
        "Ticks per limb or product, by size (and speed relative to the faster GMP)",
        ["Kernel", *map(str, SHOWN_SIZES), "Limit", "Worst", "Mean"],
        rows,
    )
    print(
        f"\nFrom {SMALLEST_JUDGED_SIZE} limbs up: worst {min(judged):.2f}, geometric mean "
        f"{statistics.geometric_mean(judged):.2f}. A cycle is {cycle_ticks:.2f} ticks."
    )


def plot_kernels(bench: Bench, ticks: Ticks, cycle_ticks: float) -> None:
    curves = {kernel: sizes for kernel, sizes in ticks.items() if len(sizes) > 1}
    rows = math.ceil(len(curves) / 5)
    lines = [
        f"set terminal svg size 1600,{260 * rows} noenhanced background 'white'; set output 'kernels.svg'",
        f"set multiplot layout {rows},5 title 'TSC ticks per limb, or per product, by size in limbs'",
        "set logscale x; set yrange [0:*]",
    ]
    for kernel, sizes in curves.items():
        libraries = sorted(sizes[SIZES[0]], key=lambda library: library != OURS)
        series = [f"'-' with lines title '{library}'" for library in libraries]
        series.append(f"{limit(kernel) * cycle_ticks} dashtype 2 title 'limit'")
        lines.append(f"set title '{kernel}'; plot {', '.join(series)}")
        for library in libraries:
            timed = {size: times[library] for size, times in sizes.items() if library in times}
            lines += [*(f"{size} {time / work(kernel, size)}" for size, time in timed.items()), "e"]
    (bench.scratch / "kernels.gnuplot").write_text("\n".join(lines) + "\n")
    bench.run("gnuplot", "kernels.gnuplot")
    print(f"The plot is {bench.scratch / 'kernels.svg'}")


def build_programs(bench: Bench) -> dict[str, list[Word]]:
    pi = bench.compile("stock_pi", SOURCE / "examples/pi.c", "-lgmp")
    jobs = bench.compile("gmp_jobs", WORKLOADS / "gmp_jobs.c", "-lgmp")
    (bench.scratch / "composite").write_text(f"{(2**521 - 1) * (2**127 - 1)}\n")
    return {
        "pi, 300,000 digits": [pi, "300000"],
        "`mpz_powm`, 2048 bits": [jobs, "powm", "2048", "40"],
        "`mpz_gcd`, 128 bits": [jobs, "gcd", "128", "200000"],
        "`mpz_gcd`, 2048 bits": [jobs, "gcd", "2048", "8000"],
        "`mpz_gcd`, 500,000 bits": [jobs, "gcd", "500000", "2"],
        "GMP-ECM, 648 bits": ["ecm", "-sigma", "1:12345", "-inp", "composite", "20000"],
    }


def cpu_seconds(bench: Bench, command: Sequence[Word], *preloads: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    bench.run(*command, env={"LD_PRELOAD": " ".join(map(str, preloads))})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def gmp_assembly_functions(bench: Bench) -> set[str]:
    """Those in the objects of libgmp.a that no compiler made, and that therefore have no unwind tables."""
    archive = bench.run("gcc", "-print-file-name=libgmp.a").strip()
    objects = bench.run("readelf", "--wide", "--sections", "--symbols", archive).split("\nFile: ")
    functions = re.compile(r" FUNC +GLOBAL .* \d+ (\w+)$", re.M)
    return {name for listing in objects if ".eh_frame" not in listing for name in functions.findall(listing)}


def assembly_samples(bench: Bench, command: Sequence[Word], assembly: set[str]) -> Counter[str]:
    """The samples in each assembly function of Debian's GMP, when the command runs without our kernels."""
    bench.run("perf", "record", "--event=cpu-clock", "--freq=10000", "--output=gmp.perf", *command)
    lines = bench.run("perf", "script", "--input=gmp.perf", "--fields=ip,sym").splitlines()
    return Counter(name.removeprefix("__gmpn_") for *_, name in map(str.split, lines) if name in assembly)


def print_programs(bench: Bench, peers: Mapping[str, Path], ours: Path, kernels: set[str]) -> None:
    assembly = gmp_assembly_functions(bench)
    rows: list[list[object]] = []
    for name, command in build_programs(bench).items():
        # Debian's GMP-ECM needs internal symbols that a fat GMP does not have.
        usable = {peer: gmp for peer, gmp in peers.items() if peer == "Debian" or command[0] != "ecm"}
        trials = {peer: functools.partial(cpu_seconds, bench, command, gmp) for peer, gmp in usable.items()}
        trials |= {
            peer + OURS: functools.partial(cpu_seconds, bench, command, ours, gmp)
            for peer, gmp in usable.items()
        }
        seconds = best_of(PROGRAM_ROUNDS, trials)
        samples = assembly_samples(bench, command, assembly)
        covered = sum(samples[kernel] for kernel in kernels) / samples.total()
        ratios = [seconds[peer] / seconds[peer + OURS] if peer in usable else "" for peer in peers]
        rows.append([name, *ratios, f"{covered:.1%}"])
    print_table(
        "Whole programs: speed with the kernels preloaded, and their share of the time in Debian's assembly",
        ["Program", *(f"Over {peer}'s GMP" for peer in peers), "Covered"],
        rows,
    )


def run(bench: Bench) -> None:
    peers, ours = find_peers(bench), bench.prefix / "lib/liblimbtrace-mpn.so.0"
    sources = [WORKLOADS / "kernel_speed.c", SOURCE / "tests/kernels/calls.c"]
    program = bench.compile("kernel_speed", "-D_GNU_SOURCE", f"-I{SOURCE}", *sources, "-lm")
    ticks, cycle_ticks = time_kernels(bench, program, {**peers, OURS: ours})
    print_kernels(ticks, cycle_ticks)
    plot_kernels(bench, ticks, cycle_ticks)
    print_products(bench, program, peers, ours)
    print_programs(bench, peers, ours, set(ticks))
