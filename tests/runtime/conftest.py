import pytest
from support import INSTRUMENT, WORKLOADS, build


@pytest.fixture(scope="session")
def many_contexts(tmp_path_factory):
    """Linked with the tracer."""
    output = tmp_path_factory.mktemp("workloads") / "many_contexts"
    return build(WORKLOADS / "many_contexts.c", *INSTRUMENT, "-pthread", "-ltrace", output=output)
