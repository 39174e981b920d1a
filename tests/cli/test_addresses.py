"""The symbolizer against LLVM's, at every instruction of an optimised program."""

import json
import os
import re

import pytest
from support import BUILD, build, need, run

HEADER = """
static inline int square(int x) { return x * x; }
static inline int norm(int x, int y)
{
    return square(x) + square(y) / (x | 1);
}
"""

PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
#include "inline.h"
static int walk(int n) { int sum = 0; while (n--) sum += norm(n, sum); return sum; }
__attribute__((noinline)) static int scaled(int n, int by) { if (n < 0) abort(); return walk(n) * by; }
int unused(int n) { return walk(n) + walk(n + 5); }
int main(int argc, char **argv) { printf("%d %s\\n", scaled(argc, 3) + walk(argc * 9), *argv); }
"""


def instructions(program):
    listing = run("objdump", "-d", "--no-show-raw-insn", "-j", ".text", program).stdout
    return [
        found[1] for found in re.finditer(r"^ +([0-9a-f]+):\t(?!nop|cs nop|xchg|data16|int3)", listing, re.M)
    ]


def symbolize(program, addresses):
    output = run(BUILD / "tests/cli/symbolize", program, input="\n".join(addresses) + "\n").stdout
    return [[line.split("\t") for line in block.split("\n")] for block in output.strip("\n").split("\n\n")]


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", []),
        ("gcc", ["-gdwarf-4", "-no-pie", "-gz"]),
        ("gcc", ["-flto"]),
        ("gcc", ["-gsplit-dwarf"]),
        ("gcc", ["-ffunction-sections", "-Wl,--gc-sections"]),
        ("clang", []),
    ],
    ids=lambda value: "".join(value),
)
def test_frames_and_lines_equal_llvm_s(compiler, flags, tmp_path):
    need("llvm-symbolizer", "objdump")
    (tmp_path / "inline.h").write_text(HEADER)
    program = build(PROGRAM, "-O2", "-g", *flags, compiler=compiler)
    addresses = instructions(program)
    theirs = run(
        "llvm-symbolizer", "--output-style=JSON", "-e", program, *(f"0x{address}" for address in addresses)
    )
    deepest = 0
    for ours, answer in zip(symbolize(program, addresses), json.loads(theirs.stdout), strict=True):
        frames = answer["Symbol"]
        if frames and frames[-1]["Line"]:
            assert [(name, int(line)) for name, _, _, line in ours] == [
                (frame["FunctionName"].split(".")[0], frame["Line"]) for frame in frames
            ], answer["Address"]
            for (_, _, file, line), frame in zip(ours, frames, strict=True):
                assert line == "0" or file == os.path.abspath(frame["FileName"])
            deepest = max(deepest, len(ours))
    assert deepest >= 3


def test_stripped_code_is_grouped_by_function_and_stubs_are_named():
    need("objdump", "strip")
    program = build("#include <stdio.h>\nint main(int n, char **v) { while (n--) puts(v[n]); }", "-O1")
    listing = run("objdump", "-d", program).stdout
    entry, body = re.search(r"^0*([0-9a-f]+) <main>:\n((?:.+\n)+)", listing, re.M).groups()
    stub = re.search(r"^0*([0-9a-f]+) <puts@plt>:", listing, re.M)[1]
    run("strip", program)
    inside = symbolize(program, re.findall(r"^ +([0-9a-f]+):", body, re.M))
    assert {frames[0][0] for frames in inside} == {f"program+0x{entry}"}
    if os.uname().machine == "x86_64":
        assert symbolize(program, [stub])[0][0][0] == "puts@plt"
