import functools

import pytest
from support import INSTRUMENT, SOURCE, build, limbtrace


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    program = tmp_path_factory.mktemp("workload") / "workload"
    return build(SOURCE / "tests/views/workload.c", *INSTRUMENT, "-pthread", output=program)


@pytest.fixture(scope="session")
def recorded(workload, tmp_path_factory):
    """A function from options of `record` to a profile of workload.c, which tests must leave as it is."""

    @functools.cache
    def profile(*options):
        path = tmp_path_factory.mktemp("recorded") / "profile"
        limbtrace("record", "-o", path, *options, "--", workload)
        return path

    return profile
