"""Filters when recording, against a model that prunes the whole tree."""

import random
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from support import INSTRUMENT, Report, build, limbtrace, record, run

RECURSION = ("recurse", [("recurse", [("recurse", [("recurse", [])])])])
PARSE = ("parse", [("scan", [("leaf", [])])] * 2)
SOLVE = ("solve", [("inner loop", [RECURSION, ("leaf", []), ("wait_a_while", [])])])
CALLS = ("main", [PARSE, SOLVE] * 3)
PATTERNS = [
    "main",
    "parse",
    "scan",
    "leaf",
    "solve",
    "inner loop",
    "recurse",
    "s*",
    "*a?",
    "[lp]*",
    "[!m-s]*e*",
]


def expected(only=(), never=(), under=(), depth=99):
    counts = Counter()

    def visit(call, path, level):
        name, callees = call
        wanted, unwanted, top = (
            any(fnmatchcase(name, glob) for glob in globs) for globs in (only, never, under)
        )
        if not unwanted and level < depth and (top or ((wanted or not only) and (path or not under))):
            path = path[: path.index(name) + 1] if name in path else [*path, name]
            level += 1
            counts[";".join(path)] += 1
        for callee in callees:
            visit(callee, path, level)

    visit(CALLS, [], 0)
    return dict(counts)


@pytest.fixture
def filtered(program):
    return program("filtered.c", "-ltrace")


@pytest.fixture
def library(program):
    return program("filtered_library.cc", "-shared", "-fPIC", compiler="g++")


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_filters_prunes_as_the_model_does(program, seed):
    chance = random.Random(seed)
    while True:
        filters = {
            kind: chance.sample(PATTERNS, chance.choice([0, 0, 1, 2])) for kind in ("only", "never", "under")
        }
        depth = chance.choice([1, 2, 3, 4, 5, 6, 99, 99, 99])
        if tree := expected(**filters, depth=depth):
            break
    variables = {f"LIMBTRACE_{kind.upper()}": " , ".join(globs) + "\r\n" for kind, globs in filters.items()}
    variables |= {"LIMBTRACE_DEPTH": depth, "LIMBTRACE_MODE": chance.choice(["exact", "count", "adaptive"])}
    variables["LIMBTRACE_CLOCK"] = chance.choice(["tsc", "monotonic"])
    run(program("filtered.c", "-ltrace", compiler=chance.choice(["gcc", "clang"])), env=variables)
    report = Report()
    assert dict(report.path_calls) == tree, variables
    assert report.json["lost_calls"] == 0
    assert report.warnings == "" or (depth < 99 and "within the depth limit" in report.warnings)


@pytest.mark.parametrize("options", [["--never", "wait*", "--never", "scan"], ["--depth", "3"]])
def test_excluded_time_goes_to_the_caller(filtered, options):
    report = record(filtered, options=options)
    assert report.contexts["main;solve;inner loop"]["self_ns"] > 5_900_000
    assert report.run.stderr == ""
    assert report.json["filters"].replace("'", "") == " ".join(options)


def test_an_excluded_function_gives_its_sizes_to_nobody(filtered):
    report = record(filtered, options=["--never", "scan"])
    assert not any(context["sizes"] for context in report.contexts.values())


def test_ancestors_from_a_pause_are_filtered_too(filtered):
    report = record(filtered, options=["--paused", "--never", "main"])
    assert dict(report.path_calls) == expected(never=["main"])


@pytest.mark.parametrize(
    ("compiler", "flag"), [("gcc", "-g"), ("clang", "-g"), ("gcc", "-gdwarf-3"), ("clang", "-gdwarf-4")]
)
def test_a_file_is_where_a_function_is_defined(program, compiler, flag):
    binary = program("filtered.c", *([] if flag == "-g" else [flag]), "-ltrace", compiler=compiler)
    assert dict(record(binary, options=["--never", "file:programs/*.h"]).path_calls) == expected(
        never=["leaf"]
    )
    assert dict(record(binary, options=["--only", "file:filtered.c"]).path_calls) == expected(never=["leaf"])


def test_modules_that_are_loaded_later_are_filtered(filtered, library):
    assert dict(record(filtered, library, options=["--never", "module:*_library"]).path_calls) == expected()
    report = record(filtered, library, options=["--only", "module:filtered_library"])
    assert {path.split(";")[0] for path in report.contexts} == {"plugin"}


@pytest.mark.parametrize(
    ("pattern", "shown"),
    [
        ("algebra::Matrix::Matrix", "::Matrix()"),
        ("algebra::Matrix::~Matrix", "::~Matrix()"),
        ("algebra::Matrix::scale", "::scale<double>"),
        ("algebra::Matrix::operator*=", "::operator*="),
        ("algebra::invert", "invert<int>"),
        ("*::hidden", "(anonymous namespace)::hidden"),
        ("local", "local(int)"),
        ("_ZL5locali", "local(int)"),
        ("plugin::*", "lambda"),
        ("mpn_fake", "mpn_fake"),
        ("solver::step", "solver::step"),
    ],
)
def test_names_are_written_as_in_the_source(filtered, library, pattern, shown):
    (name,) = record(filtered, library, options=["--only", pattern]).functions
    assert shown in name


def test_a_pattern_that_matches_nothing_gets_a_warning(filtered):
    report = record(filtered, options=["--never", "laef,leaf,file:none.c"])
    limbtrace("merge", "-o", "sum", "limbtrace.data")
    for warnings in report.run.stderr, report.warnings, Report("sum").warnings:
        assert warnings.count("matched no function") == 2
        assert "--never 'laef' matched no function" in warnings


def test_a_pattern_needs_to_match_in_only_one_process(filtered, library):
    report = record("sh", "-c", '"$0"; "$0" "$1"', filtered, library, options=["--never", "plugin"])
    assert report.warnings == ""


@pytest.mark.parametrize(
    ("options", "cause"), [(["--under", "sovle"], "'sovle' matched no"), (["--never", "*"], "left out every")]
)
def test_an_empty_recording_blames_the_filters(filtered, options, cause):
    assert cause in limbtrace("record", *options, filtered).stderr


def test_a_fortran_procedure_goes_by_its_source_name_and_a_c_function_keeps_its_underscore():
    Path("solve.f90").write_text(
        "subroutine solve()\nend\nprogram model\ncall solve()\ncall wrapped()\nend\n"
    )
    Path("wrapped.c").write_text("void wrapped_(void) {}")
    program = build(Path("solve.f90"), "wrapped.c", *INSTRUMENT, compiler="gfortran")
    assert dict(record(program, options=["--only", "solve,wrapped"]).calls) == {"solve": 1}
