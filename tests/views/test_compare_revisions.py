"""The script that compares a base with a branch."""

import json
from pathlib import Path

import pytest
from support import LIMBTRACE, need, run

SCRIPT = LIMBTRACE.with_name("limbtrace-compare-revisions")
COMMANDS = ["--build", "gcc -finstrument-functions main.c -o main", "--run", './main >>"$ORDER"']
PROGRAM = """#include <stdio.h>
void step(void) {}
int main(void) { for (int i = 0; i < STEPS; i++) step(); printf("%d ", STEPS); }
"""


@pytest.fixture(autouse=True)
def repository(clean_surroundings, monkeypatch):
    need("git")
    Path("my project").mkdir()
    monkeypatch.setenv("ORDER", str(Path("order").resolve()))
    monkeypatch.chdir("my project")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    run(*git, "init")
    for steps in "10", "20":
        Path("main.c").write_text(PROGRAM.replace("STEPS", steps))
        run(*git, "add", "main.c")
        run(*git, "commit", "-m", steps)


def test_runs_alternate_and_a_regression_fails():
    gate = ["--metric", "calls", "--fail-above", "5", "--format", "json"]
    result = json.loads(run(SCRIPT, *COMMANDS, "--runs", "3", "HEAD~", "--", *gate, status=3).stdout)
    assert (result["old"]["runs"], result["new"]["runs"]) == (3, 3)
    assert "step: total calls went from 10 to 20 (+100.0%)" in result["reasons"]
    assert Path("../order").read_text() == "20 10 10 20 20 10 10 20 "
    assert run("git", "status", "--porcelain").stdout == ""


def test_an_improvement_passes_and_the_profiles_can_be_kept():
    gate = ["--metric", "calls", "--fail-above", "0"]
    result = run(SCRIPT, *COMMANDS, "--runs", "2", "--keep", "../kept", "HEAD", "HEAD~", "--", *gate)
    assert result.stdout.endswith(": pass\n")
    assert len(list(Path("../kept/old.data").iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nowhere"], 1, "'nowhere' is not a revision"),
        (["--build", "false", "HEAD"], 1, "the build of HEAD failed"),
        (["--run", "./main; false", "HEAD"], 1, "the workload failed"),
        (["--runs", "0", "HEAD"], 2, "--runs takes a positive number"),
    ],
)
def test_failures_are_explained(arguments, status, message):
    assert message in run(SCRIPT, *COMMANDS, *arguments, status=status).stderr
