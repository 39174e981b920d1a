"""Events beside time, and samples beside hooks."""

from pathlib import Path

import pytest
from support import LIMBTRACE, SOURCE, Report, limbtrace, record, run
from support.samples import json_of, line_of, sample

SHAPES = SOURCE / "tests/sample/programs/shapes.c"


def test_page_faults_fall_on_their_line(program, perf_events):
    report = sample(program("shapes.c"), "faults", options=["--event", "page-faults"])
    assert report.contexts["main;faults;touch"]["events"] == pytest.approx(10000, rel=0.02)
    assert report.contexts["main;faults;light"]["events"] < 100
    hottest = json_of("report", "--lines")["lines"][0]
    assert hottest["line"] == line_of(SHAPES, "the faulting line") and hottest["percent"] > 95
    assert "page-faults in" in limbtrace("report").stdout


def test_page_faults_are_counted_without_perf_event_open(program):
    options = ["--mode", "sample", "--event", "page-faults"]
    run(program("without_perf.c"), LIMBTRACE, "record", *options, program("shapes.c"), "faults")
    report = Report()
    assert report.functions["faults"]["events"] == pytest.approx(10000, rel=0.05)
    assert "charged to the next sample" in report.warnings


def test_context_switches_are_placed_or_shown_as_not_seen(program):
    report = sample(program("shapes.c"), "naps", options=["--event", "context-switches"])
    seen, unseen = (report.functions.get(name, {"events": 0})["events"] for name in ["naps", "[not seen]"])
    assert seen > 0 and 20 <= seen + unseen <= 40


@pytest.mark.parametrize("event", ["cycles", "instructions", "cache-misses", "branch-misses", "r00c0"])
def test_hardware_event_is_counted_or_clearly_refused(program, event):
    result = limbtrace(
        "record", "--mode", "sample", "--event", event, program("shapes.c"), "inlining", status=None
    )
    if result.returncode == 0:
        assert Report().json["sampling"]["event"] == event
    else:
        assert result.returncode == 1 and f"cannot count {event}: " in result.stderr
        assert not Path("limbtrace.data").exists()


def test_event_that_fails_in_the_program_gives_no_zeros(program):
    sample(
        program("without_perf.c"), "/usr/bin/env", "LIMBTRACE_EVENT=cycles", program("shapes.c"), "inlining"
    )
    report = Report("--program", "shapes")
    assert "cycles could not be counted" in report.warnings
    assert report.functions["spin"]["events"] is None


@pytest.mark.parametrize("mode", ["exact", "count"])
def test_one_run_gives_exact_counts_and_lines(program, mode):
    report = record(
        program("shapes.c", "-finstrument-functions"), "shares", options=["--mode", mode, "--samples"]
    )
    assert report.calls["spin"] == 2 and report.json["mode"] == mode
    light, heavy = (report.contexts[f"main;shares;{name};spin"]["samples"] for name in ["light", "heavy"])
    assert heavy > light > 0
    assert line_of(SHAPES, "the hot line") in [
        line["line"] for line in json_of("report", "--lines")["lines"][:2]
    ]


def test_lines_without_samples_say_how_to_get_them(program):
    record(program("shapes.c", "-finstrument-functions"))
    for command in [["report", "--lines"], ["annotate", "main"]]:
        assert "Record with --samples" in limbtrace(*command, status=1).stderr


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ("--rate=50", "--mode sample"),
        ("--no-waits", "--mode sample"),
        ("--samples --event-period=5", "--event"),
    ],
)
def test_an_option_that_would_do_nothing_is_named(options, needed):
    message = limbtrace("record", *options.split(), "--", "true").stderr
    assert f"{options.split()[-1].split('=')[0]} does nothing without {needed}" in message
