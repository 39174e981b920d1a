import pytest
from cli.sample import SAMPLE
from support import INSTRUMENT, build, limbtrace


@pytest.fixture(scope="session")
def sample_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        build(SAMPLE, *INSTRUMENT, "-pthread", output="sample")
        limbtrace("record", "-o", "limbtrace.data", "./sample")
    return directory


@pytest.fixture
def sample(sample_directory):
    """The sample program, which only tests that record it themselves need."""
    return sample_directory / "sample"


@pytest.fixture
def profile(sample_directory):
    """One exact recording of the sample program, for reading only."""
    return sample_directory / "limbtrace.data"
