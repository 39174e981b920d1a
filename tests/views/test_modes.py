"""Every view works for every kind of recording, and agrees with the report."""

import json
import re

import pytest
from support import Report, limbtrace

KINDS = {
    "count": ["--mode", "count"],
    "adaptive": ["--mode", "adaptive"],
    "sample": ["--mode", "sample", "--rate=5000"],
    "library": ["--library", "libc"],
    "memory and filters": ["--memory", "--never=heavy"],
    "hooks and samples": ["--samples", "--rate=5000"],
}
VIEWS = ["flat", "tree", "threads", "processes", "modules", "sizes", "slowest", "lines", "memory"]


@pytest.fixture(params=KINDS)
def profile(request, recorded):
    return recorded(*KINDS[request.param])


def test_each_export_works(profile):
    contexts = Report(profile).json["contexts"]
    whole = sum(
        context["calls"] if context["self_ns"] is None else context["self_ns"] for context in contexts
    )
    texts = {
        kind: limbtrace("export", "--format", kind, "-o", "-", profile).stdout
        for kind in ("folded", "callgrind", "svg", "dot", "html", "pprof")
    }
    assert sum(int(line.split()[-1]) for line in texts["folded"].splitlines()) == whole
    assert f"summary: {whole}\n" in texts["callgrind"]
    assert "spin" in texts["svg"] and "spin" in texts["dot"]
    assert "record --timeline" in limbtrace("export", "-o", "trace.json", profile, status=1).stderr


def test_it_passes_against_itself_and_shows_in_top(profile):
    result = json.loads(limbtrace("diff", "--format", "json", "--fail-above", "0", profile, profile).stdout)
    assert (result["verdict"], result["whole"]["change_percent"]) == ("pass", 0)
    assert re.search(r" spin\n", limbtrace("top", profile).stdout)


def test_merging_loses_nothing(profile):
    def shown(view, path):
        result = limbtrace("report", f"--{view}", "--format", "csv", path, status=None)
        return result.returncode, result.stdout

    limbtrace("merge", "-o", "sum", profile)
    assert Report("sum").json | {"run": None} == Report(profile).json | {"run": None}
    for view in VIEWS:
        assert shown(view, "sum") == shown(view, profile), view
