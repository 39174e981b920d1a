"""report --lines and annotate."""

import math
import os
import shutil
import time
from pathlib import Path

import pytest
from support import SOURCE, build, limbtrace, run
from support.samples import json_of, line_of, sample

SHAPES = SOURCE / "tests/sample/programs/shapes.c"
HOT_LINE = line_of(SHAPES, "the hot line")


@pytest.fixture(scope="module")
def profile(program, tmp_path_factory):
    path = tmp_path_factory.mktemp("lines") / "profile"
    limbtrace("record", "--mode", "sample", "-o", path, program("shapes.c"), "shares")
    return path


def test_lines_add_up_and_carry_their_error(profile):
    report = json_of("report", "--lines", profile)
    lines, count = report["lines"], report["samples"]
    assert lines[0]["function"] == "spin" and lines[0]["line"] in (HOT_LINE, HOT_LINE - 1)
    assert lines[0]["source"] == SHAPES.read_text().splitlines()[lines[0]["line"] - 1].strip()
    assert sum(line["samples"] for line in lines) == count
    assert sum(line["percent"] for line in lines) == pytest.approx(100, abs=0.1)
    share = lines[0]["percent"] / 100
    assert 0.9 * 200 * math.sqrt(share * (1 - share) / count) <= lines[0]["error_percent"] < 20


def test_annotate_lists_the_instructions_that_objdump_does(profile, program):
    listing = json_of("annotate", "spin", profile)
    dump = run("objdump", "--disassemble=spin", "--no-show-raw-insn", program("shapes.c")).stdout
    addresses = ["0x" + line.split(":")[0].strip() for line in dump.splitlines() if ":\t" in line]
    assert [row["address"] for row in listing["instructions"]] == addresses
    for rows in (listing["instructions"], listing["lines"]):
        assert sum(row["percent"] for row in rows) == pytest.approx(100, abs=0.1)
    text = limbtrace("annotate", "spin", profile).stdout
    assert "sink += i; /* the hot line */" in text and "+/-" in text


def test_merged_profile_keeps_its_lines(profile):
    limbtrace("merge", "-o", "sum", profile)
    for command, key in [(["report", "--lines"], "lines"), (["annotate", "spin"], "instructions")]:
        assert json_of(*command, "sum")[key] == json_of(*command, profile)[key]


def test_unknown_function_gets_suggestions(profile):
    assert "Similar names: spin" in limbtrace("annotate", "spi", profile, status=1).stderr


def words(*arguments):
    """The output on one line: remarks are wrapped."""
    return " ".join(limbtrace(*arguments).stdout.split())


def test_whatever_is_missing_leaves_the_rest_and_a_hint():
    source = Path("odd name.c")
    source.write_bytes(
        b"\xef\xbb\xbf" + SHAPES.read_bytes().replace(b"\n", b"\r\n").replace(b"hot line", b"hot\x1b[2J line")
    )
    sample(build(source, "-O2", "-g", output="shapes"), "inlining")
    text = limbtrace("annotate", "spin").stdout
    assert "sink += i; /* the hot?[2J line */\n" in text

    os.utime(source, (0, time.time() + 10))
    assert "has changed since the recording" in words("annotate", "spin")
    shutil.move(source, "elsewhere.c")
    text = words("annotate", "spin", "--full")
    assert "odd name.c cannot be read" in text and " ret" in text

    shutil.move("elsewhere.c", source)
    Path("shapes").unlink()
    text = words("annotate", "spin")
    assert "There is no disassembly" in text and "sink += i" in text


def test_code_without_debug_information_gets_disassembly_and_a_hint(program):
    sample(program("shapes.c", "-g0"), "inlining")
    text = words("annotate", "spin", "--full")
    assert " ret" in text and "Build shapes with -g" in text
    assert "has code with no line numbers" in words("report", "--lines")


def test_our_kernels_are_annotated_with_their_asm_files(program):
    sample(program(SOURCE / "examples/pi.c", "-llimbtrace-mpn", "-lgmp"), 500000)
    kernels = json_of("report", "--lines", "--module", "liblimbtrace-mpn")["lines"]
    assert kernels[0]["file"].endswith((".asm", ".m4")) and kernels[0]["source"]
    assert any(
        row["source"] for row in json_of("annotate", kernels[0]["function"])["lines"] if row["samples"]
    )
