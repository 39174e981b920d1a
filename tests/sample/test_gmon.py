"""gmon.out opens like any profile, with gprof's counts."""

import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import Report, build, limbtrace, need, run


def tangle(seed, count=25):
    """A program whose functions call one another at random, cycles included."""
    choose = random.Random(seed)
    text = "static volatile long sink;\n" + "".join(f"void f{i}(int);\n" for i in range(count))
    for i in range(count):
        calls = "".join(f"f{choose.randrange(count)}(depth - 1);" for _ in range(choose.randint(1, 3)))
        text += f"__attribute__((noipa)) void f{i}(int depth) {{ if (depth) {{ {calls} }} sink++; }}\n"
    text += "__attribute__((noipa)) void hot(void) { for (long i = 0; i < 80000000; i++) sink++; }\n"
    return text + "int main(void) { f0(12); f1(9); hot(); return 0; }\n"


def gprof_arcs(program):
    arcs, callers = Counter(), []
    for line in run("gprof", "-b", "-q", program).stdout.splitlines():
        if line.startswith("-----"):
            callers = []
        elif entry := re.match(r"\[\d+\].*\d +(\w+) (<cycle \d+> )?\[\d+\]$", line):
            arcs.update({(caller, entry[1]): int(calls) for calls, caller in callers})
        elif caller := re.search(r" (\d+)(?:/\d+)? +(\w+) (?:<cycle \d+> )?\[\d+\]$", line):
            callers.append(caller.groups())
    return arcs


@pytest.mark.parametrize(
    "seed, flags", [(1, ["-O2", "-pg"]), (2, ["-O0", "-pg", "-no-pie"]), (3, ["-O2", "-p", "-static"])]
)
def test_counts_and_self_time_equal_gprofs(seed, flags):
    need("gprof")
    program = build(tangle(seed), "-g", *flags)
    run(program)
    report = Report("gmon.out")
    names = {context["id"]: context["function"] for context in report.json["contexts"]}
    arcs = Counter()
    for site in report.json["call_sites"]:
        arcs[names[site["caller"]], names[site["callee"]]] += site["calls"]
    assert arcs == gprof_arcs(program) and len(arcs) > 10
    assert report.json["calls"] == arcs.total()
    seconds = re.search(r"([\d.]+) +1 .* hot$", run("gprof", "-b", "-p", program).stdout, re.M)[1]
    assert report.functions["hot"]["self_ns"] == pytest.approx(float(seconds) * 1e9, abs=11e6)
    assert "time per caller is an estimate" in report.warnings


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gmon")
    run(build(tangle(4), "-O2", "-g", "-pg", output=folder / "program"), cwd=folder)
    return folder


def test_every_view_and_export_opens_it(recorded):
    gmon = recorded / "gmon.out"
    for view in ["--flat", "--tree", "--reverse", "--callers=hot", "--callees=main", "--lines", "--threads"]:
        assert "hot" in limbtrace("report", view, gmon).stdout
    for view in ["--recursion", "--processes", "--modules"]:
        assert "program" in limbtrace("report", view, gmon).stdout
    assert "sink++" in limbtrace("annotate", "hot", gmon).stdout
    for kind in ["html", "svg", "folded", "callgrind", "pprof", "dot", "llvm-sample"]:
        limbtrace("export", "--format", kind, "-o", kind, gmon)
        assert Path(kind).stat().st_size > 0
    limbtrace("diff", gmon, gmon)
    limbtrace("merge", "-o", "sum", gmon)
    assert Report("sum").path_calls == Report(gmon).path_calls


def test_program_elsewhere_must_be_named_and_must_fit(recorded):
    shutil.copy(recorded / "gmon.out", "gmon.123")
    assert "Name it with --executable" in limbtrace("report", "gmon.123", status=1).stderr
    assert "cannot have written" in limbtrace("report", "--executable=/bin/sh", "gmon.123", status=1).stderr
    assert Report("--executable", recorded / "program", "gmon.123").calls["hot"] == 1


def test_damaged_file_is_refused_or_read_but_never_crashes(recorded):
    whole, choose = (recorded / "gmon.out").read_bytes(), random.Random(1)
    command = ["report", "--executable", recorded / "program", "damaged"]
    Path("damaged").write_bytes(whole[:-3])
    assert "cut short" in limbtrace(*command, status=1).stderr
    for _ in range(25):
        damaged = bytearray(whole)
        for place in (choose.randrange(4, 64), *choose.sample(range(len(whole)), 10))[choose.randrange(2) :]:
            damaged[place] = choose.randrange(256)
        Path("damaged").write_bytes(damaged)
        assert limbtrace(*command, status=None).returncode in (0, 1)
