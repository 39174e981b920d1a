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


def test_threads_that_meet_a_library_at_once_agree_on_its_functions():
    library = """
        void outer(int depth);
        __attribute__((noinline)) void leaf(void) {}
        __attribute__((noinline)) void inner(int depth) { depth ? outer(0) : leaf(); }
        __attribute__((noinline)) void middle(void) { inner(0); }
        __attribute__((noinline)) void outer(int depth) { depth ? inner(depth) : middle(); }
    """
    source = """
        #include <pthread.h>
        void outer(int depth);
        static _Atomic int ready;
        static void *race(void *processor) {
            cpu_set_t own = {0};
            CPU_SET((long)processor, &own);
            sched_setaffinity(0, sizeof own, &own);
            for (ready++; ready < 2;) continue;
            outer(1);
            return NULL;
        }
        int main(void) {
            pthread_t threads[2];
            for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, race, (void *)i);
            for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
        }
    """
    build(library, *INSTRUMENT, "-shared", "-fPIC", output="libracing.so")
    # A relative path must be looked up, which gives the race time.
    program = build(source, *INSTRUMENT, "./libracing.so", "-D_GNU_SOURCE", "-pthread", "-ltrace")
    for _ in range(20):
        run(program)
    assert Report("--all-runs").path_calls["race;outer;middle;inner;leaf"] == 40
