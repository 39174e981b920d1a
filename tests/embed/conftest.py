import functools
from pathlib import Path

import pytest
from support import INSTRUMENT, SOURCE, build


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Builds a file of programs/ or of the examples, once for each set of flags."""

    @functools.cache
    def build_once(name, *flags, compiler="gcc", hooks=tuple(INSTRUMENT)):
        source = SOURCE / name if "/" in name else Path(__file__).parent / "programs" / name
        output = tmp_path_factory.mktemp("program") / source.stem
        return build(source, "-D_GNU_SOURCE", *hooks, *flags, compiler=compiler, output=output)

    return build_once
