import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def version_1():
    """A profile with a run in each mode. Beside it are the reports that its release gave."""
    with tarfile.open(Path(__file__).with_name("version-1.tar.gz")) as archive:
        archive.extractall()
    return Path("version-1")
