"""Times agree with what the program measures in the same run, so a busy machine changes both alike."""

import json

import pytest
from pytest import approx
from support import INSTRUMENT, WORKLOADS, Report, build, limbtrace, record

MS = 1_000_000

CLOCKS = """
    #include <stdio.h>
    #include <time.h>
    #include <unistd.h>
    #define NOINLINE __attribute__((noinline))
    #define UNTRACED __attribute__((no_instrument_function))
    static UNTRACED long read_ns(clockid_t clock) {
        struct timespec time;
        clock_gettime(clock, &time);
        return time.tv_sec * 1000000000L + time.tv_nsec;
    }
    static UNTRACED long spin(clockid_t clock, long ns) {
        long start = read_ns(clock), now;
        while ((now = read_ns(clock)) - start < ns) continue;
        return now - start;
    }
    #define SHOW_TIME(name, call) \\
        do { long start = read_ns(CLOCK_MONOTONIC); call; \\
             printf("%s %ld\\n", name, read_ns(CLOCK_MONOTONIC) - start); } while (0)
"""


def printed(report):
    return {name: int(ns) for name, ns in map(str.split, report.run.stdout.splitlines())}


def near(ns, report, share=0.05):
    """The runtime's slow paths are in no call's time, nor is any wait for the processor that falls in one."""
    return approx(ns, abs=share * ns + report.json["setup_ns"])


@pytest.mark.parametrize(
    "settings", [{}, {"LIMBTRACE_CLOCK": "monotonic"}, {"LIMBTRACE_MODE": "adaptive"}], ids=str
)
def test_known_shares(settings):
    report = record(build(WORKLOADS / "known_shares.c", *INSTRUMENT), env=settings)
    raw = Report("--raw")
    assert report.functions["work"]["calls"] == 2_100_001
    for name, ns in printed(report).items():
        net = report.contexts[f"main;{name}"]
        assert raw.contexts[f"main;{name}"]["total_ns"] == near(ns, raw)
        assert net["total_ns"] + net["overhead_ns"] == near(ns, raw)
    chatty = report.contexts["main;chatty"]
    assert chatty["overhead_ns"] > 0 and chatty["error_ns"] > 0
    assert report.contexts["main;chatty;work"]["estimated"] == ("LIMBTRACE_MODE" in settings)
    assert not report.contexts["main;rare;work"]["estimated"]


def test_waiting_is_told_from_computing():
    source = """
        #include <pthread.h>
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        static int ends[2];
        NOINLINE void compute(void) { spin(CLOCK_THREAD_CPUTIME_ID, 40000000); }
        NOINLINE void asleep(void) { usleep(40000); }
        NOINLINE void reading(void) { char byte; (void)!read(ends[0], &byte, 1); }
        NOINLINE void locking(void) { pthread_mutex_lock(&lock); }
        NOINLINE void *other(void *unused) { reading(); locking(); return unused; }
        int main(void) {
            pthread_t thread;
            pthread_mutex_lock(&lock);
            (void)!pipe(ends);
            pthread_create(&thread, NULL, other, NULL);
            compute();
            (void)!write(ends[1], "", 1);
            asleep();
            asleep();
            pthread_mutex_unlock(&lock);
            pthread_join(thread, NULL);
        }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT, "-pthread"))
    for name in ("asleep", "reading", "locking"):
        function = report.functions[name]
        assert function["total_ns"] - function["off_cpu_ns"] < 2 * MS
    assert report.functions["asleep"]["off_cpu_ns"] > 76 * MS
    compute = report.functions["compute"]
    assert compute["total_ns"] - compute["off_cpu_ns"] == approx(40 * MS, rel=0.05)
    assert report.json["total_ns"] > report.json["elapsed_ns"]


def test_percentiles_are_within_a_tenth():
    source = """
        static long lengths[1000];
        NOINLINE void timed(int i) {
            lengths[i] = spin(CLOCK_MONOTONIC, 10000 + i * 7919 % 1000 * (i % 50 ? 40 : 900));
        }
        int main(void) {
            for (int i = 0; i < 1000; i++) timed(i);
            for (int i = 0; i < 1000; i++) printf("%d %ld\\n", i, lengths[i]);
        }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT))
    lengths, timed = sorted(printed(report).values()), report.contexts["main;timed"]
    assert timed["min_ns"] == approx(lengths[0], rel=0.1)
    assert timed["p50_ns"] == approx(lengths[499], rel=0.1)
    # The scheduler may stop a call just outside the part that the program times.
    assert timed["p99_ns"] >= 0.9 * lengths[989]
    assert timed["max_ns"] >= 0.99 * lengths[999]
    assert timed["p50_ns"] < timed["p99_ns"] <= timed["max_ns"]


@pytest.mark.parametrize("settings", [{}, {"LIMBTRACE_MAX_THREADS": "1"}], ids=["kept", "merged"])
def test_percentiles_include_the_last_call(settings):
    """There are 11 short calls and 12 long ones, so the median is short if one of those is missing."""
    source = """
        #include <pthread.h>
        static volatile long lengths[] = {10000, 10000, 100000, 80000, 80000, 0};
        NOINLINE void fill_slowest(void) { spin(CLOCK_MONOTONIC, 200000); }
        NOINLINE void timed(long ns) { spin(CLOCK_MONOTONIC, ns); }
        NOINLINE void *work(void *unused) {
            for (int i = 0; i < 100; i++) fill_slowest();
            for (int i = 0; lengths[i]; i++) timed(lengths[i]);
            return unused;
        }
        int main(void) {
            for (int i = 0; i < 4; i++) {
                pthread_t thread;
                pthread_create(&thread, NULL, work, NULL);
                pthread_join(thread, NULL);
                if (i) timed(10000);
            }
        }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT, "-pthread"), env=settings)
    assert report.functions["timed"]["p50_ns"] > 70_000


def test_function_s_total_counts_its_time_on_the_stack_once():
    source = """
        void even(int depth);
        NOINLINE void odd(int depth) { usleep(2000); even(depth - 1); }
        NOINLINE void even(int depth) {
            usleep(10000);
            if (depth == 6) SHOW_TIME("odd", odd(depth - 1));
            else if (depth > 0) odd(depth - 1);
        }
        int main(void) { SHOW_TIME("even", even(6)); }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT))
    for name, ns in printed(report).items():
        assert report.functions[name]["total_ns"] == near(ns, report)
    assert report.contexts["main;even;odd"]["total_ns"] < report.functions["odd"]["total_ns"] - 29 * MS
    assert report.contexts["main;even"]["recursive_calls"] == 3


def test_time_after_a_jump_belongs_to_the_catcher():
    source = """
        #include <setjmp.h>
        static jmp_buf escape;
        NOINLINE void thrower(void) { longjmp(escape, 1); }
        NOINLINE void catcher(void) { if (setjmp(escape) == 0) thrower(); else usleep(30000); }
        int main(void) { catcher(); }
    """
    assert record(build(CLOCKS + source, *INSTRUMENT)).contexts["main;catcher"]["self_ns"] > 29 * MS


def test_time_after_a_switch_belongs_to_the_coroutine_that_runs():
    source = """
        #include <ucontext.h>
        static ucontext_t outer, inner;
        static char stack[1 << 16];
        NOINLINE void yield(void) { swapcontext(&inner, &outer); }
        NOINLINE void coroutine(void) { yield(); }
        NOINLINE void resume(void) { swapcontext(&outer, &inner); usleep(30000); }
        int main(void) {
            getcontext(&inner);
            inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
            makecontext(&inner, coroutine, 0);
            resume();
        }
    """
    assert record(build(CLOCKS + source, *INSTRUMENT)).contexts["main;resume"]["self_ns"] > 29 * MS


def test_child_s_time_before_its_first_hook_belongs_to_the_frames_it_inherits():
    source = """
        #include <sys/wait.h>
        NOINLINE void serve(void) { if (fork() == 0) SHOW_TIME("child", usleep(40000)); }
        int main(void) { serve(); wait(NULL); }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT))
    serve, child_ns = report.contexts["main;serve"], printed(report)["child"]
    assert serve["calls"] == 1 and serve["self_ns"] > 0.95 * child_ns and serve["off_cpu_ns"] > 36 * MS
    assert min(process["elapsed_ns"] for process in report.json["processes"]) > 0.95 * child_ns


def test_call_site_bears_only_the_hooks_below_it():
    source = """
        NOINLINE void tiny(void) { __asm__ volatile(""); }
        NOINLINE void job(int calls) { if (!calls) usleep(30000); while (calls--) tiny(); }
        int main(void) {
            job(0);
            job(500000);
        }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT))
    job = report.contexts["main;job"]
    sites = [site for site in report.json["call_sites"] if site["callee"] == job["id"]]
    assert min(sites, key=lambda site: site["line"])["total_ns"] > 29.9 * MS
    assert sum(site["total_ns"] for site in sites) == approx(job["total_ns"], rel=0.001)


@pytest.mark.parametrize("mode", ["exact", "adaptive"])
def test_function_with_one_context_has_its_total(mode):
    source = """
        static volatile int sink;
        NOINLINE int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        NOINLINE void rising(int i) { for (int k = i < 299000 ? 0 : 9000; k > 0; k--) sink++; }
        NOINLINE void loop(void) { for (int i = 0; i < 300000; i++) rising(i); }
        int main(void) { sink = fib(25); loop(); usleep(20000); }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT), options=["--mode", mode])
    for path in ("main;fib", "main;loop;rising"):
        total_ns = report.contexts[path]["total_ns"]
        assert report.functions[path.split(";")[-1]]["total_ns"] == approx(total_ns, rel=0.001, abs=100)
    assert report.contexts["main;fib"]["max_ns"] <= 1.001 * report.contexts["main;fib"]["total_ns"] + 100
    assert not report.contexts["main;fib"]["estimated"]
    assert report.contexts["main;loop"]["self_error_ns"] >= report.contexts["main;loop;rising"]["error_ns"]


def test_each_call_site_has_its_own_count_and_time():
    source = """
        NOINLINE void wait_for(int us) { if (us) usleep(us); }
        int main(void) {
            SHOW_TIME("slow", wait_for(30000));
            for (int i = 0; i < 1000; i++) wait_for(0);
        }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT))
    rows = limbtrace("report", "--callers", "wait_for", "--format", "json").stdout
    sites = {site["calls"]: site for site in json.loads(rows)["callers"]}
    assert sites.keys() == {1, 1000}
    assert sites[1]["total_ns"] == near(printed(report)["slow"], report)
    assert sites[1000]["line"] == sites[1]["line"] + 1


def test_adaptive_estimate_holds_when_every_thousandth_call_is_slow():
    source = """
        NOINLINE void uneven(long i) { if (i % 1000 == 0) spin(CLOCK_MONOTONIC, 50000); }
        int main(void) {
            SHOW_TIME("all", for (long i = 0; i < 2000000; i++) uneven(i));
        }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT), options=["--mode", "adaptive"])
    uneven, times = report.contexts["main;uneven"], printed(report)
    assert uneven["calls"] == 2_000_000
    # No sample can tell of a wait for the processor in an untimed call, so the least is what the calls spin.
    assert 100 * MS - uneven["error_ns"] <= uneven["total_ns"] <= times["all"] + uneven["error_ns"]
    assert uneven["total_ns"] <= report.contexts["main"]["total_ns"]


def test_no_call_starts_before_or_outlasts_its_caller():
    source = """
        void again(int depth);
        NOINLINE void tiny(void) { __asm__ volatile(""); }
        NOINLINE void quiet(int depth) { usleep(3000); again(depth - 1); }
        NOINLINE void again(int depth) {
            for (int i = 0; i < 100000; i++) tiny();
            if (depth) quiet(depth);
        }
        int main(void) { again(3); }
    """
    report = record(build(CLOCKS + source, *INSTRUMENT))
    assert report.functions["quiet"]["max_ns"] <= report.functions["main"]["max_ns"]
    calls = json.loads(limbtrace("report", "--slowest", "--format", "json").stdout)["slowest"]
    assert min(calls, key=lambda call: call["start_ns"])["path"] == "main"
