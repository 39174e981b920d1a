"""What a report says of a program that stopped short or ran into a limit."""

import re
import subprocess

import pytest
from cli.sample import json_report, row_with, text_report
from support import INSTRUMENT, LIMBTRACE, Report, build, record

STOPPER = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static sem_t parked;
void park(void) { sem_post(&parked); pause(); }
void *waiter(void *unused) { park(); return unused; }
void done(void) {}
void stop(char **how)
{
    usleep(20000);
    if (!strcmp(*how, "segv")) raise(SIGSEGV);
    if (!strcmp(*how, "kill")) raise(SIGKILL);
    if (!strcmp(*how, "exec")) execv(how[-1], (char *[]){how[-1], "_exit", NULL});
    if (!strcmp(*how, "wait")) { puts("ready"); fflush(stdout); getchar(); }
    _exit(4);
}
int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, waiter, NULL);
    sem_wait(&parked);
    done();
    stop(argv + 1);
}
"""


@pytest.fixture
def stopper():
    return build(STOPPER, *INSTRUMENT, "-pthread")


@pytest.mark.parametrize(
    "how, status, sentence",
    [
        ("segv", 139, "killed by SIGSEGV"),
        ("kill", 137, "killed by SIGKILL"),
        ("_exit", 4, "exited with status 4"),
    ],
)
def test_open_calls_are_marked_and_each_thread_is_placed(how, status, sentence, stopper):
    report = record(stopper, how, status=status)
    assert {path for path, context in report.contexts.items() if context["open_calls"]} == {
        *("main", "main;stop", "waiter", "waiter;park")
    }
    assert report.contexts["main;stop"]["total_ns"] > 19e6
    assert {row["position"] for row in report.json["threads"]} == {"main;stop", "waiter;park"}
    tree = text_report("--tree")
    assert "open" in row_with(tree, "stop")
    assert "open" not in row_with(tree, "done")
    assert re.search(
        rf"{sentence}:\n  main thread in stop < main\n  thread \d+ in park < waiter\n", text_report()
    )


def test_exec_ends_one_process_record_and_starts_another(stopper):
    processes = sorted(record(stopper, "exec", status=4).json["processes"], key=lambda row: row["id"])
    assert [(row["ending"], row["status"]) for row in processes] == [("exec", None), ("exit", 4)]


def test_a_running_program_can_be_reported(stopper):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([LIMBTRACE, "record", stopper, "wait"], **pipes) as child:
        child.stdout.readline()
        assert "still running:\n  main thread in stop < main" in text_report()
        assert child.communicate(b"\n")[1] == b""
    assert Report().warnings == ""
    assert json_report("--processes")["processes"][0]["ending"] == "exit"


@pytest.mark.parametrize(
    "option, value, limit", [("--max-contexts", 3, "contexts"), ("--max-depth", 2, "depth")]
)
def test_lost_calls_are_counted_and_the_setting_is_named(option, value, limit, sample):
    whole = record(sample, "0").json["calls"]
    report = record(sample, "0", options=[option, value])
    lost = report.json["lost_calls"]
    assert 0 < lost == report.json["lost_calls_by_limit"][limit] == whole - report.json["calls"]
    for message in (report.run.stderr, report.warnings):
        assert f"{lost:,} calls were lost" in message
        assert option in message
    assert f"{lost:,} lost" in text_report()
