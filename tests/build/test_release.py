"""The tarball and the Debian packages."""

import re
import shutil
import tarfile
from pathlib import Path

import pytest
from support import BUILD, INSTRUMENT, SOURCE, Report, limbtrace, need, run
from support.projects import EXAMPLES


def tracked_files():
    return run(SOURCE / "scripts/list-files").stdout.splitlines()


# Compiling the command is half of the cost. Without it, only the libraries can be checked.
@pytest.mark.parametrize(
    "option, settings",
    [
        pytest.param(
            "--disable-command",
            ["TESTS_LACK=", "INSTALLCHECK_ARGS=tests/build/test_exports.py"],
            marks=pytest.mark.slow,
            id="libraries",
        ),
        pytest.param("--enable-command", [], marks=pytest.mark.extended, id="everything"),
    ],
)
def test_distcheck_passes_and_ships_every_tracked_file(option, settings):
    options = f"{option} CFLAGS=-O0 --disable-static --enable-werror --disable-dependency-tracking"
    checks = ["TESTS_ARGS=tests/build/test_exports.py", *settings]
    run("make", "-C", BUILD, "distcheck", f"DISTCHECK_CONFIGURE_FLAGS={options}", *checks, timeout=1500)

    tarball = BUILD / f"{limbtrace('--version').stdout.strip().replace(' ', '-')}.tar.gz"
    with tarfile.open(tarball) as archive:
        shipped = {name.partition("/")[2] for name in archive.getnames()}
    assert shipped >= {"configure", *tracked_files()}


def test_debian_asks_for_each_library_that_dev_installs():
    libraries = re.findall(r"^(?!libc6)\S+-dev$", (SOURCE / "scripts/packages/build.txt").read_text(), re.M)
    asked = re.findall(r"^ (\S+-dev)\b", (SOURCE / "debian/control").read_text().partition("\n\n")[0], re.M)
    assert set(libraries) <= set(asked), "add it to Build-Depends in debian/control"


@pytest.mark.extended
def test_debian_packages_run_the_main_job_and_leave_libtrace3_alone():
    need("dpkg-buildpackage", "dh")
    for name in tracked_files():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SOURCE / name, Path("source", name))
    quick = {"DEB_BUILD_OPTIONS": "nocheck noautodbgsym", "DEB_CFLAGS_APPEND": "-O1 -g0"}
    run("dpkg-buildpackage", "--no-sign", "--build=binary", cwd="source", env=quick, timeout=1500)
    packages = {path.name.partition("_")[0]: path for path in Path().glob("*.deb")}
    assert set(packages) == {"limbtrace", "liblimbtrace0", "liblimbtrace-mpn0", "liblimbtrace-dev"}

    for name, package in packages.items():
        run("dpkg-deb", "--extract", package, "root")
        shared_names = re.findall(r"/(libtrace\.\S+|trace\w+)$", run("dpkg-deb", "-c", package).stdout, re.M)
        conflicts = run("dpkg-deb", "--field", package, "Conflicts").stdout.strip()
        if name == "liblimbtrace-dev":
            assert (sorted(shared_names), conflicts) == (["libtrace.a", "libtrace.so"], "libtrace3-dev")
        else:
            assert (shared_names, conflicts) == ([], "")

    (libraries,) = Path("root/usr/lib").resolve().glob("*-linux-gnu")
    kernels = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-llimbtrace-mpn-instrument", "-lgmp"]
    run("gcc", *INSTRUMENT, EXAMPLES / "multiply.c", *kernels)
    run("root/usr/bin/limbtrace", "record", "--", "./a.out")
    assert Report().path_calls["main;multiply_floats;mpn_mul_basecase"] == 100_000
