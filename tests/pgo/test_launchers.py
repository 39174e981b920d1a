"""`pgo train` and `pgo apply` stand in for the compiler under any build system."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from pgo.project import TRAIN, Project, apply, machine_code, status
from support import limbtrace, need, run


def fake_compiler(text):
    path = Path("fake-cc").resolve()
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def outcome(*command, **options):
    result = run(*command, status=None, **options)
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--version"],
        ["-dumpmachine"],
        ["-print-file-name=libc.so"],
        ["-E", "good.c"],
        ["-MM", "good.c"],
        ["-fsyntax-only", "bad.c"],
        ["-S", "-o", "-", "-xc", "-"],
        ["-S", "-o", "-", "conftest.c"],
        ["missing.o"],
        [],
    ],
    ids=" ".join,
)
def test_commands_that_need_no_profile_pass_through_without_reading_it(arguments):
    for name, text in {"good.c": "int x;", "conftest.c": "int f(void) { return 1; }", "bad.c": "int"}.items():
        Path(name).write_text(text)
    expected = outcome("gcc", *arguments, input="int y;")
    assert outcome(*apply("missing.profile"), "gcc", *arguments, input="int y;") == expected
    assert outcome(*TRAIN, "gcc", *arguments, input="int y;") == expected


@pytest.mark.parametrize(
    "mistake", ["int unused;", "syntax error;", '\n#include "missing.h"\n', "return 1, y;"]
)
def test_the_compilers_messages_and_status_are_unchanged(profile, mistake):
    project = Project("project").edit("machine.c", "unsigned state = 1;", f"unsigned state = 1; {mistake}")
    command = ["gcc", "-O2", "-Wall", "-c", "machine.c"]
    expected = outcome(*command, cwd=project.directory)
    assert expected[2]
    assert outcome(*apply(profile), *command, cwd=project.directory) == expected
    assert outcome(*TRAIN, *command, cwd=project.directory) == expected


def test_apply_leaves_only_what_the_compiler_would(profile):
    Path("temporary").mkdir()
    listings = []
    for name, launcher in {"plain": [], "applied": apply(profile)}.items():
        directory = Project(name).directory
        (directory / "machine.gcda").write_text("from a training run")
        command = ["gcc", "-O2", "-MMD", "-MP", "-frandom-seed=1", "-c", "machine.c"]
        run(*launcher, *command, cwd=directory, env={"TMPDIR": Path("temporary").resolve()})
        listings.append({path.name: path.suffix == ".o" or path.read_text() for path in directory.iterdir()})
    assert listings[0] == listings[1]
    assert os.listdir("temporary") == []


def test_an_interrupted_launcher_stops_the_compiler_and_cleans_up(profile):
    directory = Project("project").directory
    compiler = fake_compiler(
        'case "$*" in *-###*) exec gcc "$@";; esac; echo $$ >new; mv new started; exec sleep 300'
    )
    Path("temporary").mkdir()
    environment = {**os.environ, "TMPDIR": str(Path("temporary").resolve())}
    with subprocess.Popen(
        [*apply(profile), compiler, "-c", "main.c"], cwd=directory, env=environment
    ) as child:
        while not (directory / "started").exists() and child.poll() is None:
            time.sleep(0.01)
        child.terminate()
        assert child.wait(timeout=60) == -signal.SIGTERM
    assert not Path("/proc", (directory / "started").read_text().strip()).exists()
    assert os.listdir("temporary") == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("gcc version 99.1.0", "is GCC 99"),
        ("gcc version 10.2.1", "is GCC 10"),
        ("no", "is an unknown compiler"),
    ],
)
def test_an_unknown_compiler_runs_without_the_profile_and_says_so(profile, answer, message):
    project = Project("project")
    compiler = fake_compiler(f'case "$*" in *-###*) echo "{answer}" >&2;; *) exec gcc "$@";; esac')
    result = run(*apply(profile), compiler, "-O2", "-c", "main.c", cwd=project.directory)
    assert f"{message}; compiling without the profile" in result.stderr
    assert machine_code(project.directory / "main.o") == project.compile(only="main.c")["main.c"]


def test_a_command_with_its_own_profile_option_is_left_alone(profile):
    result = run(*apply(profile), "gcc", "--coverage", "-c", "main.c", cwd=Project("project").directory)
    assert "compiled without" in result.stderr and "already has --coverage" in result.stderr


def test_a_file_that_the_profile_does_not_know_is_compiled_as_usual(profile):
    Path("new.c").write_text("int sum(int *a, int n) { int s = 0; while (n--) s += a[n] * n; return s; }")
    command = ["gcc", "-O2", "-S", "-o", "-", "new.c"]
    assert outcome(*apply(profile), *command) == outcome(*command)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "Usage: limbtrace pgo"),
        (["tarin"], 2, "unknown subcommand 'tarin'"),
        (["train"], 2, "name a compiler"),
        (["apply", "--", "gcc"], 2, "name the profile before '--'"),
        (["apply", "a.profile"], 2, "name a compiler"),
        (["apply", "a.profile", "--", "no-such-cc", "-c", "a.c"], 127, "cannot run no-such-cc"),
        (["apply", "a.profile", "--", "gcc", "-c", "a.c"], 1, "absolute path"),
        (["apply", ".", "--", "gcc", "-c", "a.c"], 1, "is a directory"),
        (["save", "."], 2, "-o FILE"),
        (["save", "-o", "x", ".", "--weight", "2"], 2, "before the input"),
        (["save", "-o", "x", "--weight", "0.5", "."], 2, "whole number"),
        (["save", "-o", "x", "."], 1, "holds no training run"),
        (["save", "-o", "x", "nowhere"], 1, "nowhere"),
        (["status", "a.profile"], 2, "name a profile and the directory"),
        (["status", "--fail-below", "101", "a", "b"], 2, "from 0 to 100"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_wrong_command_gets_one_clear_message(arguments, code, message):
    Path("a.c").write_text("int x;")
    result = limbtrace("pgo", *arguments, status=code)
    assert message in result.stderr and result.stderr.count("limbtrace:") <= 1
    assert os.listdir() == ["a.c"]


def check_build_system(source, build, library):
    """build(directory, launcher) makes directory/program from the source, with machine.c in a library."""
    build(Path("training").resolve(), TRAIN)
    expected = run("training/program").stdout
    limbtrace("pgo", "save", "-o", "app.profile", "training")
    assert status("app.profile", "training")["fit_percent"] == 100

    source.add_comments()
    build(Path("release").resolve(), apply(Path("app.profile").resolve()))
    assert run("release/program").stdout == expected
    assert "<interpret.cold>" in machine_code(f"release/{library}")
    assert not list(Path("release").rglob("*.gc*"))


@pytest.mark.slow
def test_cmake_launchers():
    need("cmake")
    source = Project("source")
    (source.directory / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(machine C)\nadd_library(machine SHARED machine.c)\n"
        "add_executable(program main.c)\ntarget_link_libraries(program machine)\n"
    )

    def build(directory, launcher):
        words = ";".join(map(str, launcher))
        launchers = [f"-DCMAKE_C_{tool}_LAUNCHER={words}" for tool in ("COMPILER", "LINKER")]
        run(
            "cmake",
            "-S",
            source.directory,
            "-B",
            directory,
            "-DCMAKE_BUILD_TYPE=Release",
            *launchers,
            env={"CC": "gcc"},
        )
        assert run("cmake", "--build", directory, "-j", "4").stderr == ""

    check_build_system(source, build, "libmachine.so")


@pytest.mark.slow
def test_autoconf_and_libtool_under_parallel_make():
    need("autoreconf", "libtoolize")
    source = Project("source")
    (source.directory / "configure.ac").write_text(
        "AC_INIT([machine], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nLT_INIT\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
    )
    (source.directory / "Makefile.am").write_text(
        "lib_LTLIBRARIES = libmachine.la\nlibmachine_la_SOURCES = machine.c\n"
        "bin_PROGRAMS = program\nprogram_SOURCES = main.c\nprogram_LDADD = libmachine.la\n"
    )
    run("autoreconf", "-i", cwd=source.directory)
    Path("configured").mkdir()
    run(source.directory / "configure", f"CC={' '.join(map(str, TRAIN))} gcc", cwd="configured")
    assert not list(Path("configured").glob("*conftest*"))

    def build(directory, launcher):
        shutil.copytree("configured", directory)
        result = run("make", "-j4", f"CC={' '.join(map(str, launcher))} gcc", cwd=directory)
        assert "limbtrace:" not in result.stderr

    check_build_system(source, build, ".libs/libmachine.so")
