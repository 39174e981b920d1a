"""The examples, as this configuration built them and as a user builds them against the installed copy."""

from pathlib import Path

import pytest
from support import BUILD, INSTRUMENT, Report, build, run
from support.projects import EXAMPLES

KERNELS = ["-llimbtrace-mpn-instrument", "-lgmp", "-ltrace"]


def machin_pi(digits):
    """pi = 16 atan(1/5) - 4 atan(1/239), in Python's own integers."""

    def arctangent_of_inverse(x):
        total, power, k = 0, 10 ** (digits + 20) // x, 0
        while power:
            total += (-1) ** k * (power // (2 * k + 1))
            power, k = power // (x * x), k + 1
        return total

    text = str(16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239))
    return f"3.{text[1 : digits + 1]}\n"


# Six nines start at place 762, where too few guard digits would show.
@pytest.mark.parametrize("digits", [1, 13, 14, 15, 761, 767, 4000])
def test_pi_agrees_with_another_formula(digits):
    assert run(BUILD / "examples/pi", digits).stdout == machin_pi(digits)


def test_pi_ends_with_the_known_digits_at_a_million():
    assert run(BUILD / "examples/pi", 1_000_000).stdout.endswith("5779458151\n")


@pytest.mark.parametrize("argument", ["0", "-5", "many", "1e6", "", "99999999999999999999"])
def test_pi_refuses_what_is_not_a_number_of_digits(argument):
    assert "usage: pi [DIGITS]" in run(BUILD / "examples/pi", argument, status=2).stderr


def test_pi_shows_kernels_under_the_functions_that_led_to_them():
    run(build(EXAMPLES / "pi.c", *INSTRUMENT, *KERNELS), 14_000 - 20)
    calls = Report().path_calls
    assert calls["main;sum_series;single_term"] == 1001
    assert calls["main;sum_series;join_ranges"] == 1000
    assert calls["main;sum_series;join_ranges;mpn_mul_basecase"] > 1000


def test_multiply_splits_one_kernel_between_its_two_callers():
    run(build(EXAMPLES / "multiply.c", *INSTRUMENT, *KERNELS))
    calls = Report().path_calls
    assert calls["main;multiply_integers;mpn_mul_basecase"] == 200_000
    assert calls["main;multiply_floats;mpn_mul_basecase"] == 100_000


def test_embed_profiles_only_the_chosen_request():
    assert run(BUILD / "examples/embed", "request.data").stdout.splitlines()[1] == "17984 primes up to 200000"
    calls = Report("request.data").calls
    assert (calls["serve_request"], calls["is_prime"]) == (1, 199_999)


def test_embed_serves_all_requests_when_it_cannot_save():
    Path("file").touch()
    result = run(BUILD / "examples/embed", "file/request.data", status=1)
    assert len(result.stdout.splitlines()) == 3
    assert "cannot profile into file/request.data" in result.stderr
