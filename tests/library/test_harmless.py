"""A traced program does what it did before."""

import pytest
from support import LIB, Report, need, record, run

SPECIMEN = ["--library", "libspecimen"]


@pytest.fixture(scope="session")
def arguments(specimen, tmp_path_factory):
    return specimen.program("arguments.c", output=tmp_path_factory.mktemp("arguments") / "arguments")


@pytest.mark.parametrize("mode", ["exact", "count", "adaptive"])
def test_arguments_and_results_of_every_kind_pass_unchanged(arguments, mode):
    report = record(arguments, options=[*SPECIMEN, "--mode", mode])
    assert report.run.stdout == run(arguments).stdout
    assert {"weigh_pairs", "reverse", "swap_parts", "chosen_at_load"} <= set(report.calls)
    assert set(report.calls.values()) == {3}


@pytest.mark.parametrize(("processor", "wide_calls"), [("Nehalem", 0), ("SandyBridge", 3)])
def test_arguments_pass_on_processors_that_cannot_say_which_vectors_are_in_use(
    arguments, processor, wide_calls
):
    need("qemu-x86_64")
    emulator = ["qemu-x86_64", "-cpu", processor]
    settings = ["-E", f"LD_PRELOAD={LIB}/liblimbtrace.so.0", "-E", "LIMBTRACE_LIBRARY=libspecimen"]
    assert run(*emulator, *settings, arguments).stdout == run(*emulator, arguments).stdout
    calls = Report().calls
    assert (calls["weigh_doubles"], calls["weigh_256"]) == (3, wide_calls)


@pytest.fixture(scope="session")
def unwinding(specimen, tmp_path_factory):
    return specimen.program(
        "unwinding.cc", compiler="g++", output=tmp_path_factory.mktemp("unwinding") / "unwinding"
    )


@pytest.mark.parametrize("way", ["exception", "longjmp", "pthread_exit", "swapcontext"])
def test_a_call_that_is_left_ends_there(unwinding, way):
    report = record(unwinding, way, options=SPECIMEN)
    assert report.run.stdout == "10\n"
    assert report.path_calls == {
        "calls_leaf_twice": 10,
        "calls_leaf_twice;leaf": 20,
        "apply": 10,
        "apply;ends_with_step": 10,
    }
    assert report.json["open_calls"] == 0
    assert report.json["untraced_ns"] >= 190e6


@pytest.mark.parametrize("unwinder", ["libunwind.so.1", "libunwind.so.8"])
def test_exceptions_pass_with_llvms_unwinder_and_with_libunwind(unwinding, unwinder):
    if run("gcc", f"-print-file-name={unwinder}").stdout.strip() == unwinder:
        pytest.skip(f"{unwinder} is not installed")
    report = record(unwinding, "exception", options=SPECIMEN, env={"LD_PRELOAD": unwinder})
    assert report.run.stdout == "10\n"
    assert report.path_calls["apply;ends_with_step"] == 10
    assert record(unwinding, "nested", options=SPECIMEN, env={"LD_PRELOAD": unwinder}).run.stdout == "30\n"


def test_a_debugger_unwinds_through_traced_calls(unwinding):
    need("gdb")
    commands = [
        f"set environment LD_PRELOAD {LIB}/liblimbtrace.so.0",
        "set environment LIMBTRACE_LIBRARY libspecimen",
        "set startup-with-shell off",
        "break by_exception",
        "run exception",
        "backtrace",
    ]
    output = run(
        "gdb", "-batch", "-nx", *(word for command in commands for word in ("-ex", command)), unwinding
    ).stdout
    frames = [line.split(" in ")[1].split()[0] for line in output.splitlines() if line.startswith("#")]
    assert frames.count("trampoline_thunks") == 2
    assert frames[-1] == "main"


@pytest.mark.parametrize(
    ("flags", "library", "direct_calls"),
    [([], [], 3), (["-fno-plt"], ["-Wl,-Bsymbolic-functions"], 1), (["-no-pie", "-fno-pic"], [], 4)],
)
def test_a_function_keeps_its_address_and_its_direct_calls_count(specimen, flags, library, direct_calls):
    source = """#define _GNU_SOURCE
        #include "specimen.h"
        #include <dlfcn.h>
        #include <stdio.h>
        step_function *volatile in_data = leaf;
        int main(void) {
            Dl_info info;
            dladdr(leaf, &info);
            printf("%d %d %d %s %s", leaf == in_data, leaf == address_of_leaf(),
                   (void *)leaf == dlsym(RTLD_DEFAULT, "leaf"), info.dli_fname, info.dli_sname);
            return in_data(calls_leaf_twice(leaf(0))) != 5;
        }"""
    program = specimen.program(source, *flags, library=library)
    report = record(program, options=SPECIMEN)
    assert report.run.stdout == run(program).stdout
    assert report.run.stdout.startswith("1 1 1")
    assert report.calls["leaf"] == direct_calls
    assert ("takes the address of leaf (in program)" in report.warnings) == ("-no-pie" not in flags)


def test_memory_keeps_its_protection(specimen):
    source = """#include "specimen.h"
        #include <stdio.h>
        #include <string.h>
        int main(void) {
            char line[999], access[5];
            for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
                if (sscanf(line, "%*s %4s", access) &&
                    (strstr(line, "specimen.so") || strstr(line, "/program") || strstr(access, "wx")))
                    puts(access);
            return calls_leaf_twice(0) != 3;
        }"""
    program = specimen.program(source, "-fno-plt", "-Wl,-z,now")
    report = record(program, options=SPECIMEN)
    assert report.run.stdout == run(program).stdout
    assert report.calls["leaf"] == 2


def test_a_shell_runs_with_libc_traced():
    script = (
        "trap 'echo caught' USR1; kill -USR1 $$; (exit 3) || ls -d / | cat; f() { return 4; }; f; echo $?"
    )
    report = record("bash", "-c", script, options=["--library", "libc"])
    assert report.run.stdout == "caught\n/\n4\n"
    assert report.calls["kill"] == 1
