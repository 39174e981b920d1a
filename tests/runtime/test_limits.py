"""Past a limit the program runs on, and every call is either in the tree or counted as lost."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from support import BUILD, INSTRUMENT, WORKLOADS, Report, build, need, run


def profile_bytes(profile="limbtrace.data"):
    return sum(path.stat().st_size for path in Path(profile).glob("*/*.process"))


def assert_nothing_is_missed(result, limit, advice):
    report = Report()
    assert 0 < report.json["lost_calls"] == report.json["lost_calls_by_limit"][limit]
    assert report.json["calls"] + report.json["lost_calls"] == int(result.stdout) + 1
    assert advice in report.warnings
    assert result.stderr == ""


@pytest.mark.parametrize("mode", ["exact", "count", "adaptive"])
@pytest.mark.parametrize(
    ("variable", "value", "limit"),
    [
        ("LIMBTRACE_MAX_CONTEXTS", "500", "contexts"),
        ("LIMBTRACE_MAX_DEPTH", "3", "depth"),
        ("LIMBTRACE_MAX_SIZE", "200K", "file_size"),
    ],
)
def test_calls_past_a_limit_are_counted_as_lost(many_contexts, variable, value, limit, mode):
    result = run(many_contexts, 4, 3, 2, env={variable: value, "LIMBTRACE_MODE": mode})
    assert_nothing_is_missed(result, limit, variable)


def test_ulimit_on_file_size_raises_no_signal(many_contexts):
    result = run("sh", "-c", 'ulimit -f 200; exec "$0" 4 3 2', many_contexts)
    assert_nothing_is_missed(result, "disk", "File too large")


def test_full_disk_raises_no_signal(many_contexts):
    need("unshare")
    Path("small").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if run(*mount, "mount -t tmpfs tmpfs small", status=None).returncode != 0:
        pytest.skip("this system does not let a user mount a small disk")
    script = f"LIMBTRACE_OUT=small/p {shlex.quote(str(many_contexts))} 4 3 2 && cp -r small/p limbtrace.data"
    result = run(*mount, f"mount -t tmpfs -o size=200k tmpfs small && {script}")
    assert_nothing_is_missed(result, "disk", "No space left")


def test_ulimit_on_memory_leaves_the_program_its_share(many_contexts):
    result = run("sh", "-c", 'ulimit -v 100000; exec "$0" 3 2 1', many_contexts)
    assert Report().json["calls"] == int(result.stdout) + 1


def test_profile_that_is_removed_meanwhile_does_no_harm():
    source = """
        #include <stdlib.h>
        #define main workload
        #include "many_contexts.c"
        #undef main
        int main(int argc, char **argv) { return system("rm -r limbtrace.data") || workload(argc, argv); }
    """
    program = build(source, *INSTRUMENT, f"-I{WORKLOADS}", "-pthread", "-ltrace")
    assert run(program, 4, 1, 1).stdout == "11111\n"


def test_ended_threads_past_the_limit_are_merged_and_their_memory_reused(many_contexts):
    sizes = []
    for threads in (100, 1000):
        shutil.rmtree("limbtrace.data", ignore_errors=True)
        result = run(many_contexts, 2, threads, 1, env={"LIMBTRACE_MAX_THREADS": 5})
        report = Report()
        assert report.json["calls"] == int(result.stdout) + 1
        assert report.contexts["climb;a3;b7"]["calls"] == threads
        assert max(thread["merged_threads"] or 0 for thread in report.json["threads"]) > threads * 0.7
        sizes.append(profile_bytes())
    assert sizes[1] < 3 * sizes[0]


def test_size_follows_contexts_and_not_calls():
    program = build(WORKLOADS / "tiny_calls.c", *INSTRUMENT, "-ltrace")
    for rounds in (1, 30):
        run(program, rounds, env={"LIMBTRACE_OUT": rounds})
        assert Report(rounds).json["calls"] == rounds * 100_000 + 1
    # A longer run meets a few slower calls, which widen the histograms.
    assert 0 < profile_bytes("1") < 100_000 and profile_bytes("30") < 100_000


@pytest.mark.parametrize("value", ["0", "-1", "ten", "5T"])
def test_bad_limit_is_named_and_ignored(many_contexts, value):
    result = run(many_contexts, 2, 1, 1, env={"LIMBTRACE_MAX_CONTEXTS": value})
    assert result.stderr.count(f"ignoring LIMBTRACE_MAX_CONTEXTS={value}") == 1
    assert Report().json["calls"] == 112


def test_set_id_program_records_nothing():
    if os.geteuid() != 0:
        pytest.skip("only root can make a program that runs as another group")
    source = (
        '#include <stdio.h>\n#include <sys/auxv.h>\nint main(void) { printf("%lu", getauxval(AT_SECURE)); }'
    )
    program = build(source, *INSTRUMENT, "-ltrace")
    os.chown(program, 0, 65534)
    program.chmod(0o2755)
    if run(program, env={"LIMBTRACE_OUT": "chosen"}).stdout != "1":
        pytest.skip("set-id programs have no effect here")
    assert not Path("chosen").exists() and not Path("limbtrace.data").exists()


def test_runtime_imports_no_allocator_and_only_the_memory_profile_takes_a_lock():
    archive = BUILD / "libtrace/.libs/liblimbtrace.a"
    lines = run("nm", "--print-file-name", "--undefined-only", archive).stdout.splitlines()
    imports = {line.split()[-1] for line in lines if "-books.o:" not in line}
    assert "getauxval" in imports
    assert not imports & {"malloc", "calloc", "realloc", "exit", "abort"}
    assert not [name for name in imports if "mutex" in name or "rwlock" in name or "printf" in name]
