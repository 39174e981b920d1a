"""What each way of building and recording says about a program whose helpers the optimiser removes."""

from harness import WORKLOADS, Bench, print_table

HOOKS = "-finstrument-functions"
RUNS = 5
PHASES = ["dot", "power"]
BUILDS = [
    ("gcc", ["-O2"], None),
    ("gcc", ["-O0", HOOKS], "exact"),
    ("gcc", ["-O2", HOOKS], "exact"),
    ("gcc", ["-O2", HOOKS, f"{HOOKS}-exclude-function-list=element,multiply_add"], "exact"),
    ("gcc", ["-O2"], "sample"),
    ("clang", ["-O2"], None),
    ("clang", ["-O2", f"{HOOKS}-after-inlining"], "exact"),
]


def row(bench: Bench, compiler: str, flags: list[str], mode: str | None) -> list[object]:
    program = bench.compile("accessors", *flags, WORKLOADS / "accessors.c", compiler=compiler)
    runs: list[tuple[str, int, int]] = []
    for _ in range(RUNS):
        if mode:
            functions = bench.profile(program, options=["--mode", mode])["functions"]
            runs += [(each["name"], each["total_ns"], each["error_ns"] or 0) for each in functions]
        else:
            runs += [(name, int(ns), 0) for name, ns in map(str.split, bench.run(program).splitlines())]
    medians = [sorted(each for each in runs if each[0] == phase)[RUNS // 2] for phase in PHASES]
    times = [f"{ns / 1e6:.1f}" + (f" ± {error_ns / 1e6:.1f}" if mode else "") for _, ns, error_ns in medians]
    share = medians[0][1] / (medians[0][1] + medians[1][1])
    return [f"`{' '.join([compiler, *flags])}`", mode or "untraced", *times, f"{share:.0%}"]


def run(bench: Bench) -> None:
    rows = [row(bench, *build) for build in BUILDS]
    print_table("accessors.c, ms", ["Build", "Mode", "`dot`", "`power`", "`dot`'s share"], rows)
