"""Real programs give the same results over the kernels, and GMP keeps what we have not checked."""

import re

import pytest
from support import SOURCE, WORKLOADS, Report, build, limbtrace, need, run
from support.kernels import FOLDER, INSTRUMENTED, PATHS, on_path

KERNELS = "-llimbtrace-mpn-instrument"
SEMIPRIME = (2**521 - 1) * (2**127 - 1)

# Stand-ins for GMP, in which an internal and a documented kernel have contracts that ours do not share.
FAKE_GMP = """
const char *const __gmp_version = VERSION;
unsigned long KERNEL(__gmpn_gcd_11)(unsigned long u, unsigned long v) { return 1000; }
unsigned long KERNEL(__gmpn_popcount)(const unsigned long *up, long n) { return 2000; }
"""
PLAIN_BUILD = """
#define KERNEL(name) name
%s
unsigned long internal(void) { return __gmpn_gcd_11(15, 35); }
unsigned long documented(void) { return __gmpn_popcount((unsigned long[]){7}, 1); }
"""
FAT_BUILD = """
#define KERNEL(name) name##_zen
%s
unsigned long (*__gmpn_cpuvec[2])();
void __gmpn_cpuvec_init(void) {
    __gmpn_cpuvec[0] = __gmpn_gcd_11_zen;
    __gmpn_cpuvec[1] = __gmpn_popcount_zen;
}
static unsigned long (**table(void))() { if (!*__gmpn_cpuvec) __gmpn_cpuvec_init(); return __gmpn_cpuvec; }
unsigned long internal(void) { return table()[0](15UL, 35UL); }
unsigned long documented(void) { return table()[1]((unsigned long[]){7}, 1L); }
"""
CALLER = """
#include <stdio.h>
unsigned long internal(void), documented(void);
int main(void) { internal(); printf("%lu %lu", internal(), documented()); }
"""


def recorded_output(*command, env=None, **options):
    """The command's output, which must have come through our multiplication."""
    output = limbtrace("record", "--mode", "count", "--", *command, env=env, **options).stdout
    calls = Report().calls
    assert calls["mpn_mul_basecase"] + calls["mpn_mul_n"] > 100
    return output


def residues(run_ecm):
    """Both stages of a curve, at a size where each uses GMP's own reduction."""
    output = run_ecm(
        "-v", "-v", "-sigma", "1:12345", "-savea", "/dev/stdout", 2000, 200_000, input=f"{SEMIPRIME}"
    )
    return re.findall(r"X=0x\w+|(?:x|Product of G\(f_i\)) ?=.*", output)


@pytest.mark.parametrize("path", PATHS)
def test_ecm_gives_the_same_residues(path):
    need("ecm")
    expected = residues(lambda *words, **options: run("ecm", *words, **options).stdout)
    preload = {**on_path(path), "LD_PRELOAD": INSTRUMENTED}
    assert len(expected) > 1
    assert (
        residues(lambda *words, **options: recorded_output("ecm", *words, env=preload, **options)) == expected
    )


@pytest.mark.parametrize("link", ["-pie", "-static"])
@pytest.mark.parametrize(
    "source, library, arguments",
    [
        (FOLDER / "constants.c", "-lmpfr", [10_000]),
        (FOLDER / "factor.c", "-lecm", [SEMIPRIME * 1000000000039, 2000]),
        (SOURCE / "examples/pi.c", "-lm", [100_000]),
        (WORKLOADS / "gmp_jobs.c", "-lm", ["powm_sec", 1100, 3]),
    ],
    ids=["mpfr", "ecm", "pi", "powm_sec"],
)
def test_program_prints_the_same_with_shared_and_static_gmp(source, library, arguments, link):
    expected = run(build(source, library, "-lgmp", output="stock"), *arguments).stdout
    program = build(source, link, library, KERNELS, "-lgmp", "-lm", "-ltrace")
    assert recorded_output(program, *arguments) == expected


def test_every_kernel_links_beside_all_of_static_gmp():
    """The link fails if an object of libgmp.a has a kernel that we define and one that we do not."""
    need("nm")
    archive = run("gcc", "-print-file-name=libgmp.a").stdout.strip()
    symbols = re.findall(r" T (__gmp\w+)", run("nm", archive).stdout)
    wanted = [f"-Wl,--undefined={symbol}" for symbol in symbols]
    run(build(WORKLOADS / "gmp_jobs.c", "-static", *wanted, KERNELS, "-lgmp"), "gcd", 200, 1)


def fake_gmp(kind, version, *flags):
    return build(kind % FAKE_GMP, f'-DVERSION="{version}"', "-fPIC", *flags, output="fake")


@pytest.mark.parametrize(
    "kind, version, output",
    [
        (PLAIN_BUILD, "6.2.1", "5 3"),
        (PLAIN_BUILD, "6.3.0", "5 3"),
        (PLAIN_BUILD, "7.0.0", "1000 3"),
        (FAT_BUILD, "6.3.0", "5 3"),
        (FAT_BUILD, "7.0.0", "1000 2000"),
    ],
    ids=["6.2.1", "6.3.0", "unknown", "fat", "fat-unknown"],
)
def test_unknown_gmp_keeps_its_internal_functions_and_its_table(kind, version, output):
    result = run(build(CALLER, fake_gmp(kind, version, "-shared")), env={"LD_PRELOAD": INSTRUMENTED})
    assert (result.stdout, result.stderr) == (output, "")


def test_static_link_with_an_unknown_gmp_warns_once():
    gmp = fake_gmp(PLAIN_BUILD, "7.0.0", "-shared")
    result = run(build(CALLER, "-Wl,-Bstatic", KERNELS, "-Wl,-Bdynamic", gmp))
    assert result.stderr.count("GMP 7.0.0, but were checked only against 6.2.1 and 6.3.0") == 1
