"""The kernels in each profiling mode: what gprof and our report count, and what unwinders see."""

import re
from pathlib import Path

import pytest
from support import BUILD, INSTRUMENT, SOURCE, WORKLOADS, Report, build, need, run
from support.kernels import (
    COMPARE,
    CONFIGURED,
    FOLDER,
    GMP,
    INSTRUMENTED,
    MODE,
    PATHS,
    TUNED_PATHS,
    Comparison,
    build_driver,
    expected_paths,
    needs_assembly,
    on_path,
    printed_counts,
)
from support.projects import gprof_calls

ASSEMBLY_PATHS = PATHS[1:]
needs_profiling_off = pytest.mark.skipif(MODE != "no", reason="this tree was configured with --enable-profiling")


def configure_and_make(options, *targets):
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place, so no other tree can be built from it")
    run(SOURCE / "configure", "--disable-dependency-tracking", "--disable-command", "CFLAGS=-O1", *options)
    run("make", *targets)


def body_instructions(library):
    """Each instruction of the assembly bodies but their padding, by its offset in the library."""
    need("objdump")
    listing = run("objdump", "--disassemble", "--no-show-raw-insn", library).stdout
    bodies = re.findall(r"^\w+ <(__gmpn_\w+__(?:x86_64|adx|avx2))>:\n(.*?)\n\n", listing, re.M | re.S)
    return {
        offset: f"{name}: {text}"
        for name, body in bodies
        for offset, text in re.findall(r"^ *(\w+):\t(.*)", body, re.M)
        if not re.search(r"nop|int3|xchg +%ax", text)
    }


def check_libunwind(library, sizes):
    """Returns the instructions that these sizes never reached."""
    step = build_driver("step", FOLDER / "witness.c", FOLDER / "witness_x86_64.S", "-rdynamic", "-lunwind")
    on_path("adx"), on_path("avx2")
    checked = run(step, library, *sizes).stdout + run(step, library, *sizes, env=on_path("x86_64")).stdout
    instructions = body_instructions(library)
    return [instructions[offset] for offset in instructions.keys() - set(checked.split())]


def check_gdb(*libraries):
    need("gdb")
    program = build(WORKLOADS / "gmp_jobs.c", "-g", *libraries, "-lgmp")
    script = ["--nx", "--batch", "--command", FOLDER / "backtraces.gdb"]
    output = run("gdb", *script, "--args", program, "powm", 576, 1).stdout
    backtraces = [re.findall(r"(\S+) \(.*\)", text) for text in re.findall(r"^#0 .*(?:\n#[1-9].*)*", output, re.M)]
    assert len(backtraces) > 500 and "??" not in output
    assert {frames[-1] for frames in backtraces} == {"main"}
    assert any(frames[0].startswith("__gmpn_redc_1__") and "__gmpz_powm" in frames for frames in backtraces)


@pytest.mark.parametrize("path", PATHS)
def test_report_shows_each_kernel_with_its_exact_count_and_its_path(path):
    program = build_driver("call_each", "-llimbtrace-mpn-instrument", "-ltrace")
    counts = printed_counts(run(program, env=on_path(path)))
    report = Report()
    assert report.calls == {f"mpn_{name}": count for name, count in counts.items()}
    paths = {name.removeprefix("mpn_"): function["variant"] for name, function in report.functions.items()}
    assert paths == expected_paths(path, "generic" if path == "generic" else "x86_64")


@pytest.mark.slow
@needs_assembly
@pytest.mark.parametrize("mode, flag", [("prof", "-p"), ("gprof", "-pg")])
def test_gprof_shows_each_kernel_with_its_exact_count(mode, flag):
    configure_and_make([f"--enable-profiling={mode}", "CC=gcc"], "liblimbtrace-mpn.la")
    shared, static = Path(".libs/liblimbtrace-mpn.so").resolve(), ".libs/liblimbtrace-mpn.a"
    program = build_driver("call_each", flag, static)
    for path in PATHS:
        counts = printed_counts(run(program, env=on_path(path)))
        paths = expected_paths(path, "generic" if path == "generic" else "x86_64")
        calls = {name: count for name, count in gprof_calls(program).items() if name.startswith("__gmpn_")}
        assert calls == {f"__gmpn_{name}__{paths[name]}": count for name, count in counts.items()}
    for path in ASSEMBLY_PATHS:
        assert Comparison(shared, mode, 18, env=on_path(path)).paths == expected_paths(path, "x86_64")
    if mode == "gprof":
        check_libunwind(shared, [3, 9])
        check_gdb(flag, static)


@needs_profiling_off
def test_gprof_names_kernels_that_have_no_hooks():
    need("gprof")
    libraries = ["-Wl,-Bstatic", "-llimbtrace-mpn", "-Wl,-Bdynamic", "-lgmp"]
    program = build(WORKLOADS / "gmp_jobs.c", "-pg", *libraries)
    run(program, "powm", 4096, 15)
    profile = run("gprof", "--brief", "--flat-profile", program).stdout
    assert "__gmpn_redc_1__" in profile and "__gmpn_sqr_basecase__" in profile
    assert not [name for name in gprof_calls(program) if "__gmpn_" in name]


@needs_assembly
@pytest.mark.parametrize("hook", ["enter", "exit"])
def test_kernel_that_loses_a_hook_is_noticed(hook):
    source = (BUILD / "mpn/kernels-instrument.s").read_text()
    start = source.index("__gmpn_sub_n__x86_64:")
    Path("kernels.s").write_text(source[:start] + re.sub(rf"call +__cyg_profile_func_{hook}@PLT", "", source[start:], count=1))
    objects = (BUILD / "mpn").rglob(".libs/liblimbtrace_mpn_instrument_la-*.o")
    library = build(Path("kernels.s"), "-shared", *objects, output="damaged.so")
    errors = run(COMPARE, library, GMP, "instrument", 9, status=1).stderr
    assert errors.startswith("mpn_sub_n missed or repeated a hook")


@needs_assembly
@pytest.mark.parametrize("library", [pytest.param(CONFIGURED, marks=needs_profiling_off), INSTRUMENTED], ids=["no", "instrument"])
def test_libunwind_finds_the_caller_from_every_instruction(library):
    assert check_libunwind(library, range(1, 18)) == []


@needs_assembly
@pytest.mark.parametrize("library", ["-llimbtrace-mpn", "-llimbtrace-mpn-instrument"])
def test_gdb_gets_a_full_backtrace_from_each_instruction_of_a_real_program(library):
    check_gdb(library)


@pytest.mark.slow
def test_generic_kernels_and_the_tracer_work_on_aarch64():
    compiler = "aarch64-linux-gnu-gcc"
    need(compiler, "qemu-aarch64")
    options = ["--host=aarch64-linux-gnu", f"CC={compiler}", "--enable-werror", "--enable-profiling=instrument"]
    targets = ["liblimbtrace-mpn.la", "libtrace/liblimbtrace.la", "tests/kernels/compare"]
    configure_and_make(options, *targets, "LIBTOOLFLAGS=--tag=disable-static")
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", "LD_LIBRARY_PATH=.libs:libtrace/.libs"]

    # There is no GMP for the emulator to load, so the digests tie its results to those of the GMP here.
    library = "liblimbtrace-mpn.so.0"
    emulated = Comparison(library, "instrument", 18, reference=library, program=[*qemu, "tests/kernels/compare"])
    assert emulated.paths == expected_paths("generic")
    assert emulated.digests == Comparison(INSTRUMENTED, "instrument", 18).digests

    libraries = [".libs/liblimbtrace-mpn.so", "libtrace/.libs/liblimbtrace.so"]
    counts = printed_counts(run(*qemu, build_driver("call_each", *INSTRUMENT, *libraries, compiler=compiler)))
    calls = Report().path_calls
    assert {name: calls[f"main;invoke;mpn_{name}"] for name in TUNED_PATHS} == counts
