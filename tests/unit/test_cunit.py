"""Runs each CUnit program that `make check` built."""

import pytest
from support import BUILD, SOURCE, run


@pytest.mark.parametrize("name", sorted(path.stem for path in (SOURCE / "tests/unit").glob("test_*.c")))
def test_cunit_program_passes(name):
    run(BUILD / "tests/unit" / name)
