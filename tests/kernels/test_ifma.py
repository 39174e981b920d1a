"""The IFMA path: its results, sizes, hooks, unwind tables, stack and constant time."""

import json
import re

import pytest
from support import INSTRUMENT, build, limbtrace, record, run
from support.kernel_checks import body_instructions, check_gdb, check_libunwind_on_ifma
from support.kernels import (
    ALL_IFMA_LIMBS,
    CONFIGURED,
    FOLDER,
    IFMA_FUNCTIONS,
    IFMA_SIZES,
    INSTRUMENTED,
    MODE,
    WITNESS,
    Comparison,
    build_driver,
    expected_paths,
    needs_profiling_off,
    why_not,
)

pytestmark = pytest.mark.skipif(bool(why_not("ifma")), reason=f"IFMA is untested: {why_not('ifma')}")

STACK_BYTES = 8192


def test_each_function_equals_gmp_and_has_one_enter_and_one_exit_at_the_sizes_that_it_serves():
    assert Comparison(INSTRUMENTED, "instrument", 200, *IFMA_FUNCTIONS).ifma_sizes == {
        "mul_basecase": "12-384",
        "sqr_basecase": "12-384",
        "mullo_basecase": "16-192",
        "redc_1": "12-78",
        "redc_2": "12-78",
        **dict.fromkeys(["add_n", "add_nc", "sub_n", "sub_nc"], "48-4109"),
        **dict.fromkeys(["rsh1add_n", "rsh1add_nc", "rsh1sub_n", "rsh1sub_nc"], "25-4109"),
        "mul": "12-160",
        "mul_n": "12-160",
        "sqr": "12-256",
        "toom22_mul": "12-192",
        "toom2_sqr": "12-256",
    }


def test_the_configured_library_equals_gmp():
    assert set(Comparison(CONFIGURED, MODE, 80, *IFMA_FUNCTIONS).digests) == set(IFMA_FUNCTIONS)


def test_a_list_of_the_other_paths_denies_ifma():
    others = {"LIMBTRACE_MPN_PATH": "adx,avx2"}
    assert Comparison(INSTRUMENTED, "instrument", ALL_IFMA_LIMBS, env=others).paths == expected_paths(
        "adx", "avx2", "x86_64"
    )
    assert not Comparison(INSTRUMENTED, "instrument", ALL_IFMA_LIMBS, *IFMA_FUNCTIONS, env=others).ifma_sizes


def test_report_names_the_path_and_counts_its_sizes_as_a_basecase():
    record(build(FOLDER / "products.c", *INSTRUMENT, "-llimbtrace-mpn-instrument", "-lgmp"))
    assert "mpn_mul_n [ifma]" in limbtrace("report", "--flat", "--name", "mpn_mul_n").stdout
    view = json.loads(limbtrace("report", "--sizes", "--format", "json").stdout)
    served = {row["function"]: (row["operation"], row["algorithm"]) for row in view["algorithms"]}
    assert {served[f"mpn_{name}"] for name in ("mul", "mul_n", "toom22_mul")} == {("multiply", "basecase")}
    assert {served[f"mpn_{name}"] for name in ("sqr", "toom2_sqr")} == {("square", "basecase")}
    assert {row["unit"] for row in view["sizes"] if row["function"] == "mpn_mul_n"} == {"product"}
    assert "mpn_sqr [ifma]" in limbtrace("report", "--sizes").stdout.partition("Algorithm")[2]


@pytest.mark.parametrize(
    "library", [pytest.param(CONFIGURED, marks=needs_profiling_off), INSTRUMENTED], ids=["no", "instrument"]
)
def test_libunwind_finds_the_caller_from_every_instruction(library):
    check_libunwind_on_ifma(library)


def test_gdb_gets_a_full_backtrace_through_the_large_frames():
    assert "__gmpn_sqr_basecase__ifma" in check_gdb("-llimbtrace-mpn", bits=1024)


@needs_profiling_off
def test_stack_use_is_bounded_and_cannot_step_over_a_guard_page():
    program = build_driver("small_stack")
    for name in IFMA_FUNCTIONS:
        assert int(run(program, CONFIGURED, "ifma", name).stdout) <= STACK_BYTES, name


def addressing_registers(instruction):
    """Those that choose its address, or a mask that later chooses bytes."""
    if re.match(r"kmov.*,%k1", instruction):
        return {re.search(r"%(r\d+|r[a-z]+)", instruction)[1]}
    operands = "" if instruction.startswith("lea") else "".join(re.findall(r"\(.*?\)", instruction))
    return set(re.findall(r"%(\w+)", operands))


def leaking_instructions(program, path, name, sizes):
    rows = map(str.split, run(program, CONFIGURED, path, name, *sizes).stdout.splitlines())
    differing = {offset: set(registers) for offset, *registers in rows}
    instructions = {
        offset: text.partition(": ")[2]
        for offset, text in body_instructions(CONFIGURED, path).items()
        if text.startswith(f"__gmpn_{name}__")
    }
    if path == "ifma":
        assert instructions.keys() <= differing.keys()
        assert not [text for text in instructions.values() if re.search(r"gather|scatter|\).*%k[2-7]", text)]
    return [
        text for at, text in instructions.items() if addressing_registers(text) & differing.get(at, set())
    ]


@needs_profiling_off
def test_no_branch_or_address_depends_on_a_limb_and_the_vectors_are_left_clean():
    program = build_driver("traces", "-O1", *WITNESS)
    for name in IFMA_FUNCTIONS:
        assert leaking_instructions(program, "ifma", name, IFMA_SIZES if "redc" in name else [16, 27]) == []
    assert leaking_instructions(program, "x86_64", "divexact_1", [3]) != []
    assert "depends on the operands" in run(program, CONFIGURED, "x86_64", "gcd_11", 1, status=1).stderr
