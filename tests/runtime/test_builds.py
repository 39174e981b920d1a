"""The tracer in programs that are built or run in unusual ways."""

import platform

import pytest
from support import INSTRUMENT, Report, build, need, record, run
from support.scenario import SCENARIOS

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}

RESOLVERS = """
    static int chosen(void) { return 7; }
    static void *resolve(void) { return chosen; }
    int picked(void) __attribute__((ifunc("resolve")));
    __attribute__((target_clones("avx2", "default"))) int cloned(int x) { return x * 2; }
    int main(int argc, char **argv) { return picked() + cloned(argc); }
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the clones are for x86-64")
@pytest.mark.parametrize("link", ["-Wl,-z,now", "-static"])
def test_instrumented_resolvers_do_no_harm_and_clones_have_their_name(link):
    run(build(RESOLVERS, *INSTRUMENT, link, "-ltrace"), status=9)
    calls = Report().path_calls
    assert calls["main;chosen"] == calls["main;cloned"] == 1


@pytest.mark.parametrize("name", ["longjmp", "signal_jump", "threads", "fork", "coroutines", "exceptions"])
def test_static_link(name):
    scenario = BY_NAME[name]
    run(scenario.build(*INSTRUMENT, "-static", "-ltrace"), status=scenario.status)
    scenario.check(Report())


@pytest.mark.parametrize(
    "flag", ["-fno-asynchronous-unwind-tables", "-fsanitize=address", "-fsanitize=thread"]
)
def test_jumps_without_unwind_tables_and_under_sanitizers(flag):
    scenario = BY_NAME["longjmp"]
    scenario.check(record(scenario.build(*INSTRUMENT, flag)))


def test_memcheck_finds_nothing_to_blame_on_the_tracer():
    need("valgrind")
    source = "#include <stdlib.h>\nvoid *kept;\nint main(void) { kept = malloc(1); }"
    program = build(source, *INSTRUMENT, "-ltrace")
    assert run("valgrind", "-q", "--leak-check=full", program, timeout=60).stderr == ""
    assert Report().calls == {"main": 1}
