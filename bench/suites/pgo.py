"""What a profile is worth when it is fresh, and after the source has moved on, with and without `pgo apply`.

Each program is one large file, which gets the profile, and a small driver. It is trained on one input and
measured on another. __LINE__ and __FILE__ are held constant, so that machine code can be compared.
"""

import functools
import json
import re
import resource
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import DUKTAPE, WORKLOADS, Bench, Word, best_of, print_table

STB = Path("/usr/include/stb")
FLAGS = ["-O2", f"-I{DUKTAPE}", "-D__LINE__=1", '-D__FILE__=""', "-Wno-builtin-macro-redefined"]
ROUNDS = 20
SAMPLED_RUNS = 3
SHORT_TEST = "test-one-round.js"


@dataclass
class Program:
    name: str
    driver: Path
    files: list[Path]
    preamble: str
    training: list[Word]
    test: list[Word]
    edits: dict[str, str]
    """Small changes to hot functions that leave the output as it is."""

    def original(self) -> str:
        text = self.preamble + "".join(path.read_text() for path in self.files)
        return re.sub(r"^#line .*\n", "", text, flags=re.M)

    def commented(self) -> str:
        return re.sub(r"^(\S.*\) )?\{\n", r"\g<0>// One.\n// Two.\n// Three.\n", self.original(), flags=re.M)

    def edited(self) -> str:
        text = self.commented()
        for old, new in self.edits.items():
            if text.count(old) != 1:
                raise SystemExit(f"this version of {self.name} does not have exactly one {old!r}")
            text = text.replace(old, new)
        return text


JUMP = "curr_pc += (duk_int_fast_t) DUK_DEC_ABC(ins) - (duk_int_fast_t) DUK_BC_JUMP_BIAS;"
HASH = "\tstrhash = duk_heap_hashstring(heap, str, (duk_size_t) blen);\n\n\t/* String table lookup."
SCAN = "if (DUK_LIKELY(DUK_HOBJECT_GET_HSIZE(obj) == 0)) {\n\t\t/* Linear scan"

PROGRAMS = [
    Program(
        "Duktape",
        WORKLOADS / "duk_run.c",
        [DUKTAPE / "duktape.c"],
        "",
        [WORKLOADS / "train.js"],
        [SHORT_TEST],
        {
            JUMP: f"if (ins == 2)\nDUK_ERROR_INTERNAL(thr);\n{JUMP}",
            HASH: f"if (blen > 0x7ffffff0)\nreturn NULL;\n{HASH}",
            SCAN: SCAN.replace("== 0", "< 1"),
        },
    ),
    Program(
        "stb_image",
        WORKLOADS / "image_run.c",
        [STB / "stb_image.h", STB / "stb_image_write.h"],
        "#define STB_IMAGE_IMPLEMENTATION\n#define STB_IMAGE_WRITE_IMPLEMENTATION\n",
        ["700", "1"],
        ["500", "2"],
        {
            "if (pb <= pc) return b;": "if (pc >= pb) return b;",
            "   bitCnt += bs[1];\n": "   if (bs[1] > 32)\nabort();\n   bitCnt += bs[1];\n",
            "#define stbiw__ZHASH   16384": "#define stbiw__ZHASH (1 << 14)",
        },
    ),
]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Build:
    executable: Path
    launcher_cost: float | None
    """CPU time, as a share of the compiler's own in the same command."""
    code: str


@dataclass
class Trial:
    """One program under one compiler."""

    bench: Bench
    program: Program
    compiler: str

    @property
    def root(self) -> Path:
        return self.bench.scratch / "pgo" / f"{self.program.name}-{self.compiler}"

    @property
    def profile(self) -> Path:
        return self.root / "portable.profile"

    def launcher(self, *words: Word) -> list[Word]:
        return [self.bench.limbtrace, "pgo", *words, "--"]

    def folder(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def compile(self, folder: Path, file: str, text: str, command: Sequence[Word]) -> float:
        (folder / file).write_text(text)
        start = children_cpu_seconds()
        self.bench.run("env", "-C", folder, *command, "-c", file, "-o", "library.o")
        return children_cpu_seconds() - start

    def build(
        self, name: str, text: str, *flags: Word, launcher: Sequence[Word] = (), file: str = "library.c"
    ) -> Build:
        folder = self.folder(name)
        clock: list[Word] = ["time", "--format=%U %S", "--output", folder / "seconds"]
        command = [*launcher, *clock, self.compiler, *FLAGS, *flags]
        seconds = self.compile(folder, file, text, command)
        cost = seconds / sum(map(float, (folder / "seconds").read_text().split())) - 1
        self.bench.run(self.compiler, *FLAGS, "-c", self.program.driver, "-o", folder / "driver.o")
        self.bench.run(*command, folder / "driver.o", folder / "library.o", "-lm", "-o", folder / "program")
        code = self.bench.run("env", "-C", folder, "objdump", "-dr", "library.o")
        return Build(folder / "program", cost if launcher else None, code)

    def fit_percent(self, text: str) -> float:
        """-flto stops the compiler early: `status` needs no machine code."""
        folder = self.folder("status")
        self.compile(folder, "library.c", text, [*self.launcher("train"), self.compiler, *FLAGS, "-flto"])
        report = self.bench.run(self.bench.limbtrace, "pgo", "status", "--format=json", self.profile, folder)
        return float(json.loads(report)["fit_percent"])

    def through_apply(self) -> dict[str, Build]:
        apply = self.launcher("apply", self.profile)
        commented, edited = self.program.commented(), self.program.edited()
        return {
            "comments, renamed: apply": self.build("moved-apply", commented, launcher=apply, file="new.c"),
            "comments, edits: apply": self.build("edited-apply", edited, launcher=apply),
        }

    def without_apply(self, *flags: Word) -> dict[str, Build]:
        program = self.program
        return {
            "fresh profile": self.build("fresh", program.original(), *flags),
            "comments, renamed": self.build("moved", program.commented(), *flags, file="new.c"),
            "comments, edits": self.build("edited", program.edited(), *flags),
        }

    def gcc_builds(self) -> dict[str, Build]:
        training = self.build("training", self.program.original(), launcher=self.launcher("train"))
        self.bench.run(training.executable, *self.program.training)
        self.bench.run(self.bench.limbtrace, "pgo", "save", "-o", self.profile, training.executable.parent)
        for name in "fresh", "moved", "edited":
            shutil.copy(training.executable.with_name("library.gcda"), self.folder(name))
        return self.without_apply("-fprofile-use", "-Wno-coverage-mismatch") | self.through_apply()

    def clang_instrumented(self) -> Build:
        raw, indexed = self.root / "counts.profraw", self.root / "counts.profdata"
        training = self.build("generate", self.program.original(), "-fprofile-generate")
        self.bench.run(training.executable, *self.program.training, env={"LLVM_PROFILE_FILE": raw})
        self.bench.run("llvm-profdata", "merge", "-o", indexed, raw)
        return self.build("instrumented", self.program.original(), f"-fprofile-use={indexed}")

    def clang_builds(self) -> dict[str, Build]:
        limbtrace, recording, samples = self.bench.limbtrace, self.root / "data", self.root / "samples.prof"
        training = self.build("training", self.program.original(), launcher=self.launcher("train"))
        record: list[Word] = [limbtrace, "record", "--mode=sample", "--rate=10000", "-o", recording, "--"]
        for _ in range(SAMPLED_RUNS):
            self.bench.run(*record, training.executable, *self.program.training)
        self.bench.run(limbtrace, "export", "--all-runs", "--format=llvm-sample", "-o", samples, recording)
        self.bench.run(limbtrace, "pgo", "save", "--all-runs", "-o", self.profile, recording)
        return (
            {"Clang's instrumented PGO": self.clang_instrumented()}
            | self.without_apply(f"-fprofile-sample-use={samples}")
            | self.through_apply()
        )

    def cpu_seconds(self, executable: Path) -> float:
        start = children_cpu_seconds()
        self.bench.run(executable, *self.program.test)
        return children_cpu_seconds() - start

    def instructions(self, executable: Path) -> int:
        counts = executable.with_name("cachegrind.out")
        tool = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}"]
        self.bench.run(*tool, executable, *self.program.test)
        return int(counts.read_text().rpartition("summary:")[2])

    def report(self, builds: dict[str, Build]) -> None:
        plain, fresh = builds["-O2"], builds["fresh profile"]
        programs = {build.code: build.executable for build in builds.values()}
        if len({self.bench.run(path, *self.program.test) for path in programs.values()}) != 1:
            raise SystemExit(f"the builds in {self.root} differ in their output")
        counts = {code: self.instructions(path) for code, path in programs.items()}
        times = best_of(
            ROUNDS, {code: functools.partial(self.cpu_seconds, path) for code, path in programs.items()}
        )
        print_table(
            f"{self.program.name}, {self.compiler}: after the edits,"
            f" {self.fit_percent(self.program.edited()):.1f}% of the profile's weight applies",
            ["Build", "Time", "Instructions", "Code of the fresh profile", "Added compile time"],
            [
                [
                    name,
                    f"{times[build.code] / times[plain.code] - 1:+.0%}",
                    f"{counts[build.code] / counts[plain.code] - 1:+.1%}",
                    "yes" if build.code == fresh.code else "no",
                    "" if build.launcher_cost is None else f"{build.launcher_cost:+.0%}",
                ]
                for name, build in builds.items()
            ],
        )

    def run(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        plain = self.build("plain", self.program.original())
        self.report({"-O2": plain} | (self.gcc_builds() if self.compiler == "gcc" else self.clang_builds()))


def write_short_test(bench: Bench) -> None:
    """The rounds of test.js are alike. Many short runs beat noise, and counting instructions is slow."""
    script = (WORKLOADS / "test.js").read_text()
    (bench.scratch / SHORT_TEST).write_text(re.sub(r"round < \d+", "round < 1", script))


def run(bench: Bench) -> None:
    write_short_test(bench)
    for program in PROGRAMS:
        for compiler in "gcc", "clang":
            Trial(bench, program, compiler).run()
