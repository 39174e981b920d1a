"""`report --sizes`, on the instrumented kernels."""

import pytest
from cli.sample import json_report, text_report
from support import INSTRUMENT, build, record

PROGRAM = r"""
#include <gmp.h>
void __gmpn_mul_basecase(mp_ptr, mp_srcptr, mp_size_t, mp_srcptr, mp_size_t);
static mp_limb_t result[200], operand[100];
int main(void)
{
    for (int i = 0; i < 2000; i++) __gmpn_mul_basecase(result, operand, 90, operand, 20);
    for (int size = 1; size <= 40; size++)
        for (int i = 0; i < size; i++) mpn_add_n(result, operand, operand, size);
}
"""


@pytest.mark.parametrize("mode", ["exact", "count"])
def test_calls_are_counted_by_operand_size(mode):
    program = build(PROGRAM, *INSTRUMENT, "-llimbtrace-mpn-instrument", "-lgmp")
    (product,) = record(program, options=["--mode", mode]).contexts["main;mpn_mul_basecase"]["sizes"]
    assert (product["limbs"], product["calls"]) == ([90, 20], 2000)

    document = json_report("--sizes")
    additions = {row["limbs"]: row["calls"] for row in document["sizes"] if row["function"] == "mpn_add_n"}
    assert additions == {size: size for size in range(1, 41)}
    (row,) = [row for row in document["sizes"] if row["function"] == "mpn_mul_basecase"]
    if mode == "exact":
        assert row["unit"] == "product"
        assert row["ns_per_unit"] == pytest.approx(product["total_ns"] / (2000 * 90 * 20), rel=1e-4)
    else:
        assert row["ns_per_unit"] is None
    (served,) = document["algorithms"]
    assert (served["operation"], served["algorithm"], served["most_limbs"]) == ("multiply", "basecase", 90)

    assert " 16-31 " in text_report("--sizes", "--limit", "0")
    assert " 17 " in text_report("--sizes", "--name", "mpn_add_n")
