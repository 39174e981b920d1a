import os

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def clean_surroundings(tmp_path, monkeypatch):
    """Each test starts in an empty directory, outside any make and any recording."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("LIMBTRACE_", "MAKE", "MFLAGS")):
            monkeypatch.delenv(name)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else ""))
