"""Merging, the stored format, and damaged input."""

import re
import shutil
from pathlib import Path

import pytest
from pgo.project import TRAIN, VERSION_1, Project, apply, functions_of, status
from support import build, limbtrace, run


def save(*inputs):
    limbtrace("pgo", "save", "-o", "sum.profile", *inputs)
    return Path("sum.profile").read_text()


def test_a_version_1_profile_is_read_and_written_back_unchanged():
    assert save(VERSION_1) == VERSION_1.read_text()


def test_runs_add_up_with_their_weights(trained):
    short = Project("short").add_comments().train("160")
    text = save(trained.directory, "--weight", "3", short.directory)
    functions = functions_of("sum.profile")
    assert re.findall(r"^unit (\d+)", text, re.M) == ["4", "4"]
    assert "  block 0 0 0 2=2480\n" in functions["copy_some"]
    assert "  values 2480 24=2325 100=155\n" in functions["copy_some"]
    assert "  targets 2480 ^negate=2480\n" in functions["apply_step"]
    assert save("--weight", "3", short.save(), trained.directory) == text


def test_a_weight_equals_as_many_runs(profile):
    project = Project("project").train()
    run(project.directory / "program")
    assert save("--weight", "2", profile) == save(project.directory)


def test_runs_of_an_edited_source_add_up_where_the_code_is_the_same(profile):
    edited = Project("edited").edit("machine.c", "value < 100000000", "value < 10").train()
    text = save(profile, edited.directory)
    assert (text.count("\nunit "), text.count("\nfunction classify ")) == (2, 2)
    assert "  block 0 0 0 2=4000\n" in functions_of("sum.profile")["copy_some"]


def test_counts_that_would_overflow_are_refused(profile):
    save("--weight", "1000000", profile)
    save("--weight", "1000000", "sum.profile")
    before = Path("sum.profile").read_text()
    result = limbtrace("pgo", "save", "-o", "sum.profile", "--weight", "1000000", "sum.profile", status=1)
    assert "too large" in result.stderr and Path("sum.profile").read_text() == before


def test_threads_lose_no_counts():
    Path("threads.c").write_text("""
        #include <pthread.h>
        static __attribute__((noipa)) void step(void) {}
        static void *work(void *unused) { for (int i = 0; i < 500000; i++) step(); return unused; }
        int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); work(0); return pthread_join(t, 0); }
    """)
    run(*TRAIN, "gcc", "-O2", "threads.c")
    run("./a.out")
    save(".")
    assert "  block 0 0 0 2=1000000\n" in functions_of("sum.profile")["step"]


def test_compiling_again_discards_the_old_counts():
    project = Project("project").train()
    project.compile(*TRAIN)
    result = limbtrace("pgo", "save", "-o", "x", project.directory, status=1)
    assert "no counts" in result.stderr


def test_crlf_a_byte_order_mark_and_blank_lines_give_the_same_build(profile):
    untidy = Path("untidy.profile").resolve()
    untidy.write_bytes(
        b"\xef\xbb\xbf\r\n# why\r\n" + profile.read_bytes().replace(b"\n", b" \r\n\t\r\n").rstrip()
    )
    project = Project("project")
    assert project.compile(*apply(untidy)) == project.compile(*apply(profile))
    assert save(untidy) == profile.read_text()


@pytest.mark.parametrize(
    ("damage", "line", "message"),
    [
        (lambda lines: [*lines[:8], "<<<<<<< HEAD", *lines[8:]], 9, "merge-conflict marker"),
        (lambda lines: [*lines[:8], "=======", *lines[8:]], 9, "merge-conflict marker"),
        (lambda lines: lines[:20], 20, "cut short"),
        (lambda lines: [*lines[:20], lines[20][:9]], 21, "cut short"),
        (lambda lines: [], 1, "cut short"),
        (lambda lines: ["limbtrace-pgo 2", *lines[1:]], 1, "has version 2"),
        (lambda lines: ["main:100:1", " 1: 100"], 1, "not a portable profile"),
        (lambda lines: [*lines[:3], "  block 0 0 0 2=x", *lines[4:]], 4, "expected a whole number"),
        (lambda lines: [*lines[:3], "  block 0 0 0 2=5", *lines[4:]], 3, "do not add up"),
        (lambda lines: [*lines[:3], "  block 0 0 0 99=5", *lines[4:]], 3, "incomplete"),
        (lambda lines: [*lines[:2], "end", *lines[2:]], 4, "nothing after 'end'"),
        (lambda lines: [*lines[:2], "\0", *lines[2:]], 3, "not UTF-8 text"),
    ],
)
def test_a_damaged_profile_stops_with_its_file_and_line(profile, damage, line, message):
    Path("bad.profile").write_text("\n".join(damage(profile.read_text().splitlines())))
    Path("a.c").write_text("int x;")
    result = run(*apply("bad.profile"), "gcc", "-c", "a.c", status=1)
    assert result.stderr.startswith(f"limbtrace: bad.profile:{line}: ") and message in result.stderr
    assert not Path("a.o").exists()


@pytest.mark.parametrize("name", ["machine.gcda", "machine.gcno", "machine.limbtrace.gz"])
@pytest.mark.parametrize("damage", ["empty", "header", "half", "last word", "text", "another's"])
def test_a_truncated_or_foreign_file_is_refused_by_name(trained, name, damage):
    path = Path(shutil.copytree(trained.directory, "build"), name)
    whole = path.read_bytes()
    path.write_bytes(
        {
            "empty": b"",
            "header": whole[:16],
            "half": whole[: len(whole) // 2],
            "last word": whole[:-4],
            "text": b"Not a file of this kind at all.\n",
            "another's": path.with_name(name.replace("machine", "main")).read_bytes(),
        }[damage]
    )
    result = limbtrace("pgo", "save", "-o", "out.profile", "build", status=1)
    assert f"build/{name}" in result.stderr and not Path("out.profile").exists()


def test_counts_from_an_ordinary_coverage_build_are_refused_by_name():
    run(build("int main(void) { return 0; }", "--coverage"))
    result = limbtrace("pgo", "save", "-o", "out.profile", ".", status=1)
    assert "program.gcda does not belong" in result.stderr


def test_status_needs_a_training_build(profile):
    assert "holds no object" in limbtrace("pgo", "status", profile, ".", status=1).stderr


def test_odd_names_survive():
    Path("a b#é.c").write_text("""
        __attribute__((noipa)) int größe$(int x) { return x > 3 ? 1 : x; }
        __attribute__((noipa)) int labelled(int) __asm__("odd.name");
        int labelled(int x) { return 100 / x; }
        int main(void) { return größe$(0) * labelled(2); }
    """)
    run(*TRAIN, "gcc", "-O2", "a b#é.c")
    run("./a.out")
    save(".")
    assert set(functions_of("sum.profile")) == {"gr%C3%B6%C3%9Fe$", "odd.name", "main"}
    assert status("sum.profile", ".")["functions"]["unchanged"] == 3
    result = run(*apply("sum.profile"), "gcc", "-O2", "-c", "a b#é.c", "-fdump-ipa-profile=seen")
    assert result.stderr == "" and Path("seen").read_text().count("function is available") == 3
