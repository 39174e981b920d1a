"""However a process ends, its profile opens, marks the open calls and gives them the time that is known."""

import random
import subprocess
import time
from pathlib import Path

import pytest
from support import INSTRUMENT, WORKLOADS, Report, build, limbtrace, record, run

MS = 1_000_000

ENDING = """
    #include <pthread.h>
    #include <semaphore.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    #define NOINLINE __attribute__((noinline))
    sem_t blocked;
    NOINLINE void nap(void) { usleep(30000); }
    NOINLINE void block(void) { sem_post(&blocked); pause(); }
    NOINLINE void *waiter(void *unused) { block(); return unused; }
    NOINLINE void end(const char *how) {
        if (!strcmp(how, "exit")) exit(0);
        if (!strcmp(how, "_exit")) _exit(0);
        if (!strcmp(how, "exec")) execl("/bin/true", "true", NULL);
        raise(atoi(how));
    }
    NOINLINE void work(const char *how) { nap(); end(how); }
    int main(int argc, char **argv) {
        pthread_t thread;
        sem_init(&blocked, 0, 0);
        pthread_create(&thread, NULL, waiter, NULL);
        sem_wait(&blocked);
        work(argv[1]);
    }
"""


def test_open_calls_are_marked_and_timed_whatever_the_ending():
    program = build(ENDING, *INSTRUMENT, "-pthread", "-ltrace")
    for how, status in {"exit": 0, "_exit": 0, "exec": 0, "6": 134, "11": 139, "9": 137}.items():
        for mode in ("exact", "adaptive", "count"):
            run(program, how, status=status, env={"LIMBTRACE_OUT": how + mode, "LIMBTRACE_MODE": mode})
            report = Report(how + mode)
            open_paths = {path for path, context in report.contexts.items() if context["open_calls"]}
            assert open_paths == {"main", "main;work", "main;work;end", "waiter", "waiter;block"}
            if mode != "count":
                assert report.contexts["main;work"]["total_ns"] > 29 * MS
                assert report.contexts["waiter;block"]["total_ns"] > 29 * MS
                assert report.contexts["main;work"]["max_ns"] is None
            threads = limbtrace("report", "--threads", how + mode).stdout
            assert "end" in threads and "block" in threads


def test_thread_that_is_blocked_at_exit_was_off_the_processor():
    block = record(build(ENDING, *INSTRUMENT, "-pthread"), "exit").contexts["waiter;block"]
    assert block["off_cpu_ns"] > 0.9 * block["total_ns"]


def test_record_knows_how_long_a_killed_program_waited():
    source = "#include <unistd.h>\nint main(void) { ualarm(50000, 0); pause(); }"
    assert record(build(source, *INSTRUMENT), status=142).contexts["main"]["total_ns"] > 49 * MS


BUSY = """
    #include <unistd.h>
    #define main workload
    #include "many_contexts.c"
    #undef main
    int main(int argc, char **argv) { return write(1, "", 1) + workload(argc, argv); }
"""


@pytest.mark.parametrize("seed", range(4))
def test_fifty_random_kills_leave_fifty_sound_profiles(seed):
    program = build(BUSY, *INSTRUMENT, f"-I{WORKLOADS}", "-pthread", "-ltrace")
    rng = random.Random(seed)
    for trial in range(50):
        settings = {"LIMBTRACE_OUT": f"{trial}", "LIMBTRACE_MAX_THREADS": "2"}
        settings["LIMBTRACE_MODE"] = ("exact", "exact", "adaptive", "count")[seed]
        command = [program, "2", "1000000", rng.choice(["1", "30"])]
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as child:
            child.stdout.read(1)
            time.sleep(rng.uniform(0, 0.005))
            child.kill()
        report = Report(trial)
        assert report.warnings == ""
        assert report.contexts["main"]["open_calls"] == 1
        assert (report.contexts["main"]["total_ns"] or 0) <= report.json["elapsed_ns"]


def test_programs_that_write_at_once_keep_their_own_files(many_contexts):
    run("sh", "-c", 'for i in 1 2 3 4 5 6; do "$0" 2 1 1 & done; wait', many_contexts)
    assert len(list(Path("limbtrace.data").glob("*/*.process"))) == 6
    assert Report("--all-runs").contexts["climb;a0;b0"]["calls"] == 6
