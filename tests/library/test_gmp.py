"""Stock builds of GMP, and real programs that use them."""

import json
from pathlib import Path

import pytest
from support import LIB, WORKLOADS, build, limbtrace, need, record, run

GMP = ["--library", "libgmp"]
SIZED_CALLS = """#include <gmp.h>
    mp_limb_t a[100] = {1}, b[100], q[200], r[200];
    int main(void) {
        for (int i = 0; i < 100; i++) a[i] = b[i] = 77 + i;
        for (int i = 0; i < 5; i++) {
            mpn_add_n(r, a, b, 31);
            mpn_addmul_1(r, a, 17, 5);
            mpn_mul(r, a, 9, b, 7);
            mpn_tdiv_qr(q, r, 0, a, 12, b, 5);
        }
    }"""


def sizes_of(context):
    return {tuple(row["limbs"]): row["calls"] for row in context["sizes"]}


def check_sized_calls(report):
    expected = {
        "mpn_add_n": (31,),
        "mpn_addmul_1": (17,),
        "mpn_mul": (9, 7),
        "mpn_mul;mpn_mul_basecase": (9, 7),
        "mpn_tdiv_qr": (12, 5),
    }
    for path, limbs in expected.items():
        assert (report.path_calls[path], sizes_of(report.contexts[path])) == (5, {limbs: 5})
    assert not any(context["recursive_calls"] for context in report.contexts.values())


@pytest.mark.parametrize("mode", ["exact", "count", "adaptive"])
def test_mpn_calls_count_once_and_carry_their_sizes(gmp, mode):
    check_sized_calls(record(build(SIZED_CALLS, "-lgmp"), options=[*GMP, "--mode", mode], env=gmp))


@pytest.mark.parametrize("kernels", ["liblimbtrace-mpn.so.0", "liblimbtrace-mpn-instrument.so.0"])
def test_our_preloaded_kernels_count_once(kernels):
    report = record(build(SIZED_CALLS, "-lgmp"), options=GMP, env={"LD_PRELOAD": LIB / kernels})
    check_sized_calls(report)
    assert report.functions["mpn_add_n"]["module"].startswith("liblimbtrace-mpn")


def test_the_sizes_view_says_which_algorithm_served_which_sizes(gmp):
    report = record(
        build(Path(__file__).parent / "programs" / "sizes.c", "-O2", "-lgmp"), options=GMP, env=gmp
    )
    view = json.loads(limbtrace("report", "--sizes", "--format", "json").stdout)
    first_size = {}
    for row in view["algorithms"]:
        if row["operation"] == "multiply":
            first_size.setdefault(row["algorithm"], row["least_limbs"])
    assert first_size["basecase"] < first_size["Toom"] < 100 < 1000 < first_size["FFT"]
    assert len({row["function"] for row in view["sizes"]}) > 70

    # An argument in the wrong place would be a pointer or a limb.
    assert [row for row in view["sizes"] if max(row["limbs"], row["second_limbs"] or 0) > 36000] == []
    for context in report.contexts.values():
        assert sum(sizes_of(context).values()) in (0, context["calls"])


def test_the_manuals_example_tells_mpz_mul_from_mpf_mul(gmp):
    source = (
        (WORKLOADS / "mpz_or_mpf.c").read_text().replace("= 1000000,", "= 10000,").replace("= 100,", "= 2,")
    )
    report = record(build(source, "-O2", "-lgmp"), options=GMP, env=gmp)
    phases = {name: int(ns) for name, ns in map(str.split, report.run.stdout.splitlines())}
    for caller, calls, limbs in ("mpz_mul", 10000, (8, 6)), ("mpf_mul", 2, (20000, 15000)):
        context = report.contexts[f"{caller};mpn_mul"]
        assert sizes_of(context) == {limbs: calls}
        assert 0 < context["total_ns"] <= report.contexts[caller]["total_ns"] <= phases[caller] * 1.01


def test_a_renamed_copy_as_wheels_bundle_it():
    need("patchelf")
    original = Path(run("gcc", "-print-file-name=libgmp.so.10").stdout.strip()).read_bytes()
    copy = Path("libgmp-1a2b3c.so.10").resolve()
    copy.write_bytes(original)
    run("patchelf", "--set-soname", copy.name, copy)
    report = record(build(SIZED_CALLS, copy, "-Wl,-rpath,$ORIGIN"), options=GMP)
    check_sized_calls(report)
    assert report.functions["mpn_mul"]["module"] == copy.name


def test_gmpy2_loads_gmp_and_mpfr_into_python():
    if run("/usr/bin/python3", "-c", "import gmpy2", status=None).returncode:
        pytest.skip("python3-gmpy2 is not installed")
    script = """import gmpy2
x = gmpy2.mpz(3) ** 999
for i in range(50):
    x * (x + 1), gmpy2.exp(gmpy2.mpfr(i + 1))
print(x % 1000)"""
    report = record("/usr/bin/python3", "-c", script, options=["--library", "libgmp,libmpfr"])
    assert report.run.stdout == f"{3**999 % 1000}\n"
    assert report.path_calls["mpz_mul;mpn_mul"] == report.path_calls["mpfr_exp"] == 50
    assert any(path.startswith("mpfr_exp;") and ";mpn_" in path for path in report.contexts)


def test_pari_goes_on_after_an_error():
    need("gp")
    report = record(
        "gp",
        "-q",
        "-f",
        options=GMP,
        input="x = 3^5000; y = x + 2;\n1/0\nfor(i = 1, 40, x * y)\nx * y % 1000\n",
    )
    assert report.run.stdout == f"{3**5000 * (3**5000 + 2) % 1000}\n"
    assert sizes_of(report.contexts["mpn_mul"])[124, 124] == 41


def test_several_libraries_at_once():
    source = """#include <mpfr.h>
        #include <zlib.h>
        int main(void) {
            unsigned char plain[999] = "", packed[999];
            uLongf bytes = sizeof packed;
            mpfr_t x;
            mpfr_init2(x, 999);
            mpfr_sqrt_ui(x, 2, MPFR_RNDN);
            mpfr_printf("%.5Rf %d %g\\n", x, compress(packed, &bytes, plain, sizeof plain), 1.5);
        }"""
    options = [*GMP, "--library", "libmpfr", "--library", "libz"]
    report = record(build(source, "-lmpfr", "-lgmp", "-lz"), options=options)
    assert report.run.stdout == "1.41421 0 1.5\n"
    assert (
        report.path_calls["mpfr_sqrt_ui;mpfr_sqrt;mpn_sqrtrem"]
        == report.path_calls["compress;compress2;deflate"]
        == 1
    )


def test_filters_know_gmps_functions_by_their_names_in_reports(gmp):
    text = SIZED_CALLS.replace(
        "mpn_add_n(", 'gmp_printf("%d", i); mp_set_memory_functions(0, 0, 0); mpn_add_n('
    )
    names = {"mpn_add_n", "mpn_mul_basecase", "gmp_printf", "mp_set_memory_functions"}
    report = record(build(text, "-O2", "-lgmp"), options=[*GMP, "--only", ",".join(names)], env=gmp)
    assert set(report.calls) == names
