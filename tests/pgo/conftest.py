import pytest
from pgo.project import Project


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The sample program after a training run. Tests must not change it."""
    return Project(tmp_path_factory.mktemp("pgo") / "trained").train()


@pytest.fixture(scope="session")
def profile(trained):
    return trained.save()
