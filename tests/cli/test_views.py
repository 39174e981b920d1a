"""Each view of `report`, on a program whose calls are known."""

import csv
import io
import re
from itertools import pairwise

import pytest
from cli.sample import SAMPLE_CALLS, json_report, line_of, on_terminal, row_with, text_report
from support import Report, build, limbtrace, record

NOTES = ("warnings", "hints")
VIEWS = [
    *("--flat", "--tree", "--reverse", "--callers=spin", "--callees=main", "--recursion"),
    *("--threads", "--processes", "--modules", "--slowest", "--overhead"),
]


def test_whole_profile_has_the_calls_and_adds_up(profile):
    report = Report(profile)
    assert report.warnings == ""
    assert dict(report.path_calls) == {
        **{"main": 1, "main;often": 1, "main;often;spin": 31, "main;chatty": 1, "main;chatty;tick": 200000},
        **{"main;asleep": 1, "main;even": 6, "main;even;odd": 5, "main;fib": 177, "main;order": 1},
        **{"worker": 1, "worker;spin": 1},
    }
    assert (report.json["format"], report.json["mode"], report.json["lost_calls"]) == (1, "exact", 0)
    assert report.json["calls"] == SAMPLE_CALLS
    for context in report.contexts.values():
        children = [child for child in report.contexts.values() if child["parent"] == context["id"]]
        assert context["total_ns"] == context["self_ns"] + sum(child["total_ns"] for child in children)
        assert context["min_ns"] <= context["p50_ns"] <= context["p99_ns"] <= context["max_ns"]
        assert context["samples"] is None
    spin = report.functions["spin"]
    assert (spin["module"], spin["line"]) == ("sample", line_of("void spin"))


@pytest.mark.parametrize("view", VIEWS)
def test_csv_holds_what_json_holds(view, profile):
    document = json_report(view, profile)
    rows = list(csv.DictReader(io.StringIO(text_report(view, "--format", "csv", profile))))
    records = next(value for key, value in document.items() if isinstance(value, list) and key not in NOTES)
    assert len(rows) == len(records) > 0
    for row, entry in zip(rows, records, strict=True):
        spelled = {None: "", True: "true", False: "false"}
        assert row == {
            key: spelled[value] if value is None or isinstance(value, bool) else str(value)
            for key, value in entry.items()
            if key != "sizes"
        }


@pytest.mark.parametrize("columns", [60, 80])
def test_every_view_fits_the_terminal_s_width(columns, profile):
    for view in [[], *([view] for view in VIEWS)]:
        lines = on_terminal("report", *view, profile, columns=columns, env={"NO_COLOR": "1"}).splitlines()
        assert max(map(len, lines)) <= columns, view
        assert view or columns < 80 or len(lines) <= 23


def test_a_deep_tree_keeps_its_names_on_a_narrow_terminal():
    names = [f"function_at_depth_{depth}" for depth in range(40)]
    source = "".join(
        f"void {name}(void) {{ {callee}(); }}" for callee, name in pairwise(["getpid", *names[::-1]])
    )
    record(build(f"int getpid(void); {source} int main(void) {{ {names[0]}(); }}", "-finstrument-functions"))
    shown = on_terminal("report", "--tree", "--limit", "0", env={"NO_COLOR": "1"})
    assert re.findall(r"[└↳] (function\S*)", shown) == names


def test_only_a_terminal_gets_colour(profile):
    assert "\033[" in on_terminal("report", profile)
    assert "\033" not in on_terminal("report", profile, env={"NO_COLOR": "1"})
    assert "\033" not in on_terminal("report", profile, env={"TERM": "dumb"})
    assert "\033" not in text_report(profile)
    assert on_terminal("report", "--tree", profile, env={"LC_ALL": "C"}).isascii()


def test_callers_are_told_apart_by_line(profile):
    callers = json_report("--callers", "spin", profile)["callers"]
    assert {(row["caller"], row["line"], row["calls"]) for row in callers} == {
        ("often", line_of("site: small"), 30),
        ("often", line_of("site: large"), 1),
        ("worker", line_of("site: worker"), 1),
    }
    total_ns = Report(profile).functions["spin"]["total_ns"]
    assert sum(row["total_ns"] for row in callers) == pytest.approx(total_ns, abs=10)
    assert f"sample.c:{line_of('site: large')}" in text_report("--callers", "spin", profile)


def test_a_callback_names_the_untraced_function_between(profile):
    (row,) = json_report("--callers", "order", profile)["callers"]
    assert row["caller"] == "main"
    assert row["via"]


def test_reverse_tree_leads_from_a_function_to_its_callers(profile):
    paths, calls = {None: ""}, {}
    for row in json_report("--reverse", "--name", "spin", profile)["reverse"]:
        paths[row["id"]] = f"{paths[row['parent']]}<{row['function']}".lstrip("<")
        calls[paths[row["id"]]] = row["calls"]
    assert calls == {"spin": 32, "spin<often": 31, "spin<often<main": 31, "spin<worker": 1}
    assert row_with(text_report("--reverse", "--name", "spin", profile), "often").endswith("often < main")


def test_recursion_lists_each_cycle(profile):
    cycles = json_report("--recursion", profile)["cycles"]
    assert [(row["cycle"], row["recursive_calls"]) for row in cycles] == [
        ("fib;fib", 176),
        ("even;odd;even", 5),
    ]
    assert "recursive" in row_with(text_report("--tree", profile), "fib")


def test_threads_have_their_names_and_can_be_chosen(profile):
    threads = json_report("--threads", profile)["threads"]
    assert {row["name"]: row["calls"] for row in threads} == {"sample": SAMPLE_CALLS - 2, "helper": 2}
    assert dict(Report("--thread", "help*", profile).path_calls) == {"worker": 1, "worker;spin": 1}


def test_modules_tell_traced_from_loaded(profile):
    modules = {row["name"]: row["calls"] for row in json_report("--modules", profile)["modules"]}
    assert (modules["sample"], modules["libc.so.6"]) == (SAMPLE_CALLS, 0)


@pytest.mark.parametrize(
    "key, field", [("self", "self_ns"), ("total", "total_ns"), ("calls", "calls"), ("max", "max_ns")]
)
def test_sorting_puts_the_largest_first(key, field, profile):
    values = [row[field] for row in json_report("--flat", "--sort", key, profile)["functions"]]
    assert values == sorted(values, reverse=True)


def test_filters_choose_rows(profile):
    def names(*options):
        document = json_report(*options, profile)
        return [
            row.get("name") or row["function"] for row in document.get("functions") or document["contexts"]
        ]

    assert names("--flat", "--sort", "name", "--limit", "3") == ["asleep", "chatty", "even"]
    assert names("--flat", "--sort", "calls", "--threshold", "50%") == ["tick"]
    assert sorted(names("--flat", "--name", "o*")) == ["odd", "often", "order"]
    assert names("--tree", "--depth", "1") == ["main", "worker"]
    assert names("--tree", "--name", "even") == ["main", "even", "odd"]
    assert re.search(r"\.\.\. and 8 more", text_report("--flat", "--limit", "3", profile))


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["--callers", "spun"], 1, "no recorded function matches 'spun'\n  Similar names: spin"),
        (["--name", "zzz"], 1, "no recorded function matches 'zzz'"),
        (["--module", "libz"], 1, "report --modules"),
        (["--program", "other"], 1, "The run has: sample"),
        (["--thread", "other"], 1, "helper"),
        (["--run", "2"], 1, "has no run '2'"),
        (["--sizes"], 1, "--library libgmp"),
        (["--format", "xml"], 2, "text, json, csv"),
        (["--sort", "size"], 2, "self, total, calls"),
        (["--depth", "0"], 2, "--depth takes a whole number"),
        (["--limit", "-1"], 2, "--limit takes a whole number"),
        (["--threshold", "nan"], 2, "percentage"),
        (["--flat", "--tree"], 2, "choose one view"),
        (["--run", "1", "--all-runs"], 2, "exclude each other"),
        (["--nonsense"], 2, "--nonsense"),
        (["second"], 2, "name one profile"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_wrong_request_gets_one_message_and_no_output(arguments, status, message, profile):
    result = limbtrace("report", *arguments, profile, status=status)
    assert message in result.stderr
    assert result.stdout == ""
    assert len(re.findall(r"^limbtrace", result.stderr, re.M)) == 1
