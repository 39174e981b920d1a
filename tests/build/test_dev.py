"""./dev and .ci/run, mostly on a copy in which the package manager and the steps are mock-ups."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import SOURCE, need, run

TOOLS = "bash cat comm dirname env fold grep mktemp rm sed sort tail tee tr xargs echo"


def write_script(path, body):
    Path(path).write_text(f"#!/bin/sh\n{body}\n")
    Path(path).chmod(0o755)


@pytest.fixture
def dev(tmp_path):
    """Runs ./dev with nothing in PATH but basic tools and what the test puts in bin/."""
    for directory in ("bin", "scripts/packages", ".ci"):
        Path(directory).mkdir(parents=True)
    for name in ("dev", "scripts/deps", ".ci/run"):
        shutil.copy(SOURCE / name, name)
    for tool in TOOLS.split():
        Path("bin", tool).symlink_to(shutil.which(tool))
    Path("scripts/packages/build.txt").write_bytes(b"\xef\xbb\xbf# tools\r\nmake\r\n\r\nm4 # why\r\nawk\r\n")
    return lambda *arguments, **options: run("./dev", *arguments, env={"PATH": tmp_path / "bin"}, **options)


def mock_apt(installed):
    write_script("bin/dpkg-query", f"printf '{installed}'")
    write_script("bin/apt-get", 'echo "$*" >>apt.log')
    write_script("bin/sudo", 'echo "$*" >>sudo.log; exec "$@"')


def test_only_missing_packages_are_installed_and_sudo_only_if_needed(dev):
    mock_apt(r"installed make \nconfig-files m4 \ninstalled mawk awk, nawk (= 1)\n")
    dev("deps", "build")
    assert Path("apt.log").read_text().splitlines()[-1].endswith(" --no-install-recommends m4")
    assert Path("sudo.log").exists() == (os.geteuid() != 0)


def test_nothing_is_run_when_all_is_installed(dev):
    mock_apt(r"installed make \ninstalled m4 \ninstalled awk \n")
    assert dev("deps", "build").stdout == ""
    assert not Path("apt.log").exists() and not Path("sudo.log").exists()


def test_other_distributions_get_a_list(dev):
    assert "\n  awk m4 make\n" in dev("deps", "build").stdout


@pytest.mark.parametrize("arguments", [["dmeo"], ["deps", "dmeo"]])
def test_unknown_word_is_wrong_usage(dev, arguments):
    assert "'dmeo'" in dev(*arguments, status=2).stderr


@pytest.mark.parametrize(
    "test_step, status, last_line",
    [
        ("echo '10 passed, 0 failed, 2 skipped'", 0, "15 passed, 0 failed"),
        ("echo '7 passed, 3 failed'; echo 'make: Error'; exit 2", 1, "12 passed, 3 failed"),
        ("echo 'error: it does not compile'; exit 2", 1, "5 passed, 1 failed"),
    ],
)
def test_ci_ends_with_the_total(dev, test_step, status, last_line):
    write_script("dev", f"case $1 in lint) echo 'lint: 5 passed, 0 failed';; test) {test_step};; esac")
    assert run("bash", ".ci/run", status=status).stdout.splitlines()[-1] == last_line


def test_lint_needs_no_header_of_a_package_that_ci_installs_later():
    need("dpkg-query")

    def packages(*groups):
        texts = ((SOURCE / f"scripts/packages/{group}.txt").read_text() for group in groups)
        return set(re.findall(r"^[a-z]\S+", "".join(texts), re.M))

    later = packages("test", "bench") - packages("build", "lint")
    files = run("dpkg-query", "--listfiles", *later, status=None).stdout
    sources = [
        name for name in run(SOURCE / "scripts/list-files").stdout.splitlines() if name.endswith((".c", ".h"))
    ]
    included = re.findall(r"^#include <(.+)>", "".join((SOURCE / name).read_text() for name in sources), re.M)
    missing = set(included) & set(re.findall(r"^/usr/include/(.+)", files, re.M))
    assert not missing, "add their packages to scripts/packages/lint.txt"
