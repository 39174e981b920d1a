"""Samples become LLVM's text profile, and `pgo apply` moves them to today's lines."""

import os
import re
import shutil
from pathlib import Path

import pytest
from pgo.project import TRAIN, Project, apply, states, status
from support import Report, build, limbtrace, need, run

LOOP = """
static volatile unsigned sink;

static inline void churn(unsigned n)
{
    for (unsigned i = 0; i < n; i++) sink = sink % (i + 3) + i;
}

__attribute__((noinline)) void one(unsigned n) { churn(n); }
__attribute__((noinline)) void other(unsigned n) { sink += n; }
static void (*volatile steps[])(unsigned) = {one, other};

__attribute__((noinline)) void work(unsigned turn)
{
    if (turn == 12345678)
        sink = 1;
    churn(20000 + turn % 2);
    steps[turn % 4 == 0](turn);
    sink++;
}

int main(void) { for (unsigned turn = 0; turn < 1000; turn++) work(turn); }
"""


def export(*arguments, **options):
    return limbtrace("export", "--format", "llvm-sample", "-o", "-", *arguments, **options)


def bodies(text):
    """Each function's head count and lines."""
    found = re.findall(r"^(\S+):\d+:(\d+)\n((?: .*\n)*)", text, re.M)
    return {name: (int(head), body) for name, head, body in found}


def record_loop(*flags, options=("--mode", "sample"), text=LOOP):
    need("clang")
    Path("loop.c").write_text(text)
    run(*TRAIN, "clang", "-O2", "-fno-unroll-loops", *flags, "loop.c", "-o", "loop")
    limbtrace("record", *options, "--", "./loop")


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """The sample program, built by Clang, with its recording, portable profile and export."""
    project = Project(tmp_path_factory.mktemp("clang") / "sampled", "clang").train("1")
    limbtrace("record", "--mode", "sample", "--", "./program", "300000", cwd=project.directory)
    project.profile = project.save()
    project.exported = project.directory / "samples.prof"
    project.exported.write_text(export(cwd=project.directory).stdout)
    return project


def test_the_export_has_inlined_calls_discriminators_and_the_reports_samples():
    need("llvm-profdata")
    record_loop()
    result = export()
    body = bodies(result.stdout)["work"][1]
    inlined = re.search(r"^ 4: churn:(\d+)\n((?:  .*\n)+)", body, re.M)
    in_loop = sum(int(count) for count in re.findall(r"^  2\.\d+: (\d+)", inlined[2], re.M))
    sampled = sum(
        context["samples"] for path, context in Report().contexts.items() if path.endswith("work;churn")
    )

    assert result.stderr == "" and bodies(result.stdout)["work"][0] == 0
    assert sampled / 2 < in_loop <= int(inlined[1]) <= sampled
    Path("a.prof").write_text(result.stdout)
    again = run("llvm-profdata", "merge", "--sample", "--text", "a.prof", "-o", "-").stdout
    assert sorted(again.splitlines()) == sorted(result.stdout.splitlines())


def test_hooks_give_exact_head_counts_and_call_targets():
    record_loop("-finstrument-functions-after-inlining", options=["--samples"])
    functions = bodies(export().stdout)
    assert {name: functions[name][0] for name in ("work", "one", "other")} == {
        "work": 1000,
        "one": 750,
        "other": 250,
    }
    assert re.search(r"^ 5: \d+ one:750 other:250$", functions["work"][1], re.M)


def test_comments_a_new_name_and_another_folder_give_the_code_of_a_fresh_profile(sampled):
    flags = ["-O2", "-DNDEBUG"]
    fresh = Project("fresh", "clang", flags).compile(flags=[f"-fprofile-sample-use={sampled.exported}"])
    moved = Project("else where/after", "clang", flags).add_comments()
    (moved.directory / "machine.c").rename(moved.directory / "engine.c")

    assert moved.compile(*apply(sampled.profile)) == {
        "engine.c": fresh["machine.c"],
        "main.c": fresh["main.c"],
    }
    stale = moved.compile(flags=[f"-fprofile-sample-use={sampled.exported}"], only="engine.c")
    assert stale["engine.c"] != fresh["machine.c"]


def test_the_saved_file_is_repeatable_and_has_no_path(sampled):
    limbtrace("pgo", "save", "-o", "again.profile", sampled.directory / "limbtrace.data")
    assert Path("again.profile").read_bytes() == sampled.profile.read_bytes()
    assert not re.search(r"/|\.c\b", sampled.profile.read_text())


def test_status_names_the_edited_function(sampled):
    project = Project("project", "clang").add_comments()
    assert project.status(sampled.profile)["fit_percent"] == 100
    report = project.edit("machine.c", "state %= modulus", "state %= modulus + 1").status(sampled.profile)
    assert states(report) == {"interpret": "changed"} and report["fit_percent"] < 100


def test_a_profile_for_the_other_compiler_is_not_used_and_that_is_said(sampled, profile):
    Path("a.c").write_text("int x;")
    assert "no counters for GCC" in run(*apply(sampled.profile), "gcc", "-c", "a.c").stderr
    assert "no samples for Clang" in run(*apply(profile), "clang", "-c", "a.c").stderr


def test_line_directives_are_followed_and_source_newer_than_the_program_is_refused():
    record_loop(text='#line 100 "generated.y"\n' + LOOP)
    assert limbtrace("pgo", "save", "-o", "loop.profile", ".").stderr == ""
    Path("loop.c").write_text('#line 7 "other.y"\n' + LOOP.replace("\n{\n", "\n{\n\n"))
    os.utime("loop.c", (Path("loop").stat().st_mtime + 1,) * 2)
    assert "loop.c has changed since" in limbtrace("pgo", "save", "-o", "x", ".", status=1).stderr

    run(*TRAIN, "clang", "-O2", "loop.c", "-o", "loop")
    assert limbtrace("pgo", "status", "loop.profile", ".").stdout.startswith("100.0%")
    assert "loop has changed since it was recorded" in export(status=1).stderr


def test_a_recording_that_cannot_serve_gets_advice():
    program = build(LOOP, "-O2", "-finstrument-functions")
    limbtrace("record", "--", program)
    assert "has no samples" in export(status=1).stderr
    shutil.rmtree("limbtrace.data")
    limbtrace("record", "--mode", "sample", "--", program)
    assert "limbtrace pgo train -- clang" in export(status=1).stderr


@pytest.mark.parametrize(
    ("header", "flags"), [("#define STEP 4", []), ("", ["-DSTEP=4"]), ("enum { STEP = 4 };", [])]
)
def test_a_changed_macro_or_constant_changes_the_lines_that_use_it(header, flags):
    Path("step.h").write_text(header.replace("4", "3"))
    text = '#include "step.h"\n' + LOOP.replace("(i + 3)", "(i + STEP + 0 * __LINE__)")
    record_loop(*(flag.replace("4", "3") for flag in flags), text=text)
    limbtrace("pgo", "save", "-o", "loop.profile", "limbtrace.data")
    Path("loop.c").write_text("/* moved */\n" + text)
    run(*TRAIN, "clang", "-O2", *(flag.replace("4", "3") for flag in flags), "loop.c", "-o", "loop")
    assert status("loop.profile", ".")["fit_percent"] == 100

    Path("step.h").write_text(header)
    run(*TRAIN, "clang", "-O2", *flags, "loop.c", "-o", "loop")
    assert status("loop.profile", ".")["fit_percent"] < 10
