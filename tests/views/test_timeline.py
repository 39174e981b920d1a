"""`record --timeline`, seen through the chrome export."""

import json
import os
from collections import Counter, defaultdict

import pytest
from support import INSTRUMENT, Report, build, limbtrace, run
from support.scenario import SCENARIOS

AWKWARD = "coroutines", "fork", "longjmp", "nested_signals", "signal_jump"

# Call number i of `step` gives i + 1 as its operand size, which tells the calls apart.
STEPS = r"""
#include <limbtrace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
__attribute__((noinline)) void step(long number) { limbtrace_operand_sizes(number + 1, 0); }
__attribute__((noinline)) void nap(void) { usleep(30000); }
void *in_thread(void *unused) { step(0); return unused; }
int main(int argc, char **argv)
{
    pthread_t thread;

    for (long number = 0; number < atol(argv[1]); number++)
        step(number);
    if (!strcmp(argv[2], "nap"))
        nap();
    if (!strncmp(argv[2], "reset", 5))
        limbtrace_reset();
    if (!strcmp(argv[2], "reset, step"))
        step(7);
    if (!strcmp(argv[2], "kill"))
        raise(SIGKILL);
    if (!strcmp(argv[2], "pause")) {
        limbtrace_stop();
        nap();
        limbtrace_start();
        step(1);
    }
    for (int i = 0; i < 20 && !strcmp(argv[2], "threads"); i++) {
        pthread_create(&thread, NULL, in_thread, NULL);
        pthread_join(thread, NULL);
    }
}
"""


@pytest.fixture(scope="session")
def steps(tmp_path_factory):
    return build(STEPS, *INSTRUMENT, "-pthread", "-ltrace", output=tmp_path_factory.mktemp("steps") / "steps")


class Trace:
    """An export, checked against the Trace Event format. Each call gets its path, from its place in time."""

    def __init__(self, *arguments):
        result = limbtrace("export", "--format", "chrome", "-o", "-", *arguments)
        document = json.loads(result.stdout)
        self.warnings, self.dropped = result.stderr, document["otherData"]["dropped_calls"]
        events = document["traceEvents"]
        assert document["displayTimeUnit"] in ("ms", "ns")
        assert all(
            event["ph"] in "MX" and type(event["pid"]) is type(event["tid"]) is int for event in events
        )
        named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
        self.calls = [event for event in events if event["ph"] == "X"]
        stacks = defaultdict(list)
        for call in self.calls:
            assert (call["pid"], call["tid"]) in named and call["ts"] >= 0 and call["dur"] >= 0
            self.place(call, stacks[call["pid"], call["tid"]])

    @staticmethod
    def place(call, stack):
        call["start_ns"] = round(call["ts"] * 1000)
        call["end_ns"] = call["start_ns"] + round(call["dur"] * 1000)
        while stack and stack[-1]["end_ns"] <= call["start_ns"]:
            stack.pop()
        assert not stack or stack[-1]["start_ns"] <= call["start_ns"] <= call["end_ns"] <= stack[-1]["end_ns"]
        stack.append(call)
        call["path"] = ";".join(dict.fromkeys(frame["name"] for frame in stack))

    def named(self, name):
        return [call for call in self.calls if call["name"] == name]

    def step_numbers(self):
        return [call["args"]["limbs"] - 1 for call in self.named("step")]


def trace(*arguments, **options):
    limbtrace("record", *arguments, **options)
    return Trace()


def test_calls_nest_as_the_report_says_and_last_as_long(recorded):
    profile = recorded("--timeline")
    timeline, report = Trace(profile), Report("--raw", profile)
    assert Counter(call["path"] for call in timeline.calls) == report.path_calls
    assert (timeline.dropped, timeline.warnings) == (0, "")
    spin_ns = sum(call["dur"] for call in timeline.named("spin")) * 1000
    assert spin_ns == pytest.approx(report.functions["spin"]["total_ns"], abs=300)
    (main,), (worker,) = timeline.named("main"), timeline.named("worker")
    assert timeline.named("descend")[0]["end_ns"] < worker["start_ns"] < worker["end_ns"] < main["end_ns"]


@pytest.mark.parametrize("slots", [1, 64, 65, 193, 1000, 1001, 5000])
def test_a_full_ring_keeps_the_latest_calls_and_counts_the_rest(slots, steps):
    timeline = trace(f"--timeline-calls={slots}", steps, 1000, "return")
    dropped = max(1001 - slots, 0)
    assert (timeline.step_numbers(), timeline.dropped) == (list(range(dropped, 1000)), dropped)
    assert ("dropped" in timeline.warnings) == (dropped > 0)


def test_a_linked_program_keeps_only_long_calls_and_still_counts_all(steps):
    run(steps, 3000, "nap", env={"LIMBTRACE_TIMELINE_MIN": "20ms", "LIMBTRACE_CLOCK": "monotonic"})
    timeline = Trace()
    assert {"main", "main;nap"} <= {call["path"] for call in timeline.calls}
    assert min(call["dur"] for call in timeline.calls) >= 20_000
    assert (timeline.dropped, Report().calls["step"]) == (0, 3000)


def test_a_killed_program_keeps_its_calls_under_main(steps):
    timeline = trace("--timeline", steps, 300, "kill", status=137)
    assert Counter(call["path"] for call in timeline.calls) == {"main": 1, "main;step": 300}


@pytest.mark.parametrize(("ending", "numbers"), [("reset", []), ("reset, step", [7])])
def test_a_reset_empties_the_ring(ending, numbers, steps):
    timeline = trace("--timeline-calls=100", steps, 300, ending)
    assert (timeline.step_numbers(), timeline.dropped) == (numbers, 0)


def test_a_pause_shows_as_a_gap(steps):
    before, after = trace("--timeline", steps, 1, "pause").named("step")
    assert after["ts"] - before["ts"] >= 30_000


def test_calls_of_threads_that_were_merged_count_as_dropped(steps):
    timeline = trace("--timeline", "--max-threads=3", steps, 0, "threads")
    assert timeline.dropped > 0 and len(timeline.calls) + timeline.dropped == 41


def test_the_ring_leaves_room_for_the_tree(steps):
    timeline = trace("--timeline", "--max-size=400K", steps, 50_000, "nap")
    numbers, report = timeline.step_numbers(), Report()
    assert numbers == list(range(timeline.dropped, 50_000)) and 500 < len(numbers) < 5000
    assert (report.json["lost_calls"], report.calls["nap"]) == (0, 1)


def test_merging_keeps_the_timelines(steps):
    for count in 3, 5:
        limbtrace("record", "--timeline-calls=4", steps, count, "return")
    limbtrace("merge", "--all-runs", "-o", "sum", "limbtrace.data")
    timeline = Trace("sum")
    assert (timeline.step_numbers(), timeline.dropped) == ([0, 1, 2, 2, 3, 4], 2)


@pytest.mark.parametrize(
    "scenario", [each for each in SCENARIOS if each.name in AWKWARD], ids=lambda scenario: scenario.name
)
def test_awkward_programs_give_well_nested_calls(scenario):
    timeline = trace("--timeline-calls=2000", scenario.build(*INSTRUMENT), status=scenario.status)
    report = Report()
    scenario.check(report)
    # A few never end: those of a parked coroutine, or whose hook a handler jumped out of.
    assert len(timeline.calls) + timeline.dropped == pytest.approx(report.calls.total(), rel=0.02, abs=5)


def test_a_cheaper_mode_says_that_it_has_no_timeline(steps):
    result = limbtrace("record", "--timeline", "--mode=count", steps, 5, "return")
    assert "only exact mode" in result.stderr and Report().calls["step"] == 5


@pytest.mark.parametrize("value", ["5", "1.5us", "us", "-1us", "9999999999s"])
def test_a_bad_minimum_is_refused_by_record_and_ignored_by_a_linked_program(value, steps):
    assert "a time such as" in limbtrace("record", f"--timeline-min={value}", steps, status=2).stderr
    assert not os.listdir()
    assert "ignoring" in run(steps, 2, "return", env={"LIMBTRACE_TIMELINE_MIN": value}).stderr
    assert Trace().step_numbers() == [0, 1]
