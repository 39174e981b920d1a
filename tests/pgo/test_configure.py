"""--with-pgo-profile, in limbtrace's own build and through LIMBTRACE_PGO in another."""

import shutil
from pathlib import Path

import pytest
from pgo.project import TRAIN, machine_code
from support import LIMBTRACE, SOURCE, limbtrace, need, run

CONFIGURE_AC = """
AC_INIT([tiny], [1])
m4_include([limbtrace-pgo.m4])
AC_SUBST([CC], [cc])
LIMBTRACE_PGO
AC_CONFIG_FILES([compiler])
AC_OUTPUT
"""


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    need("autoconf")
    directory = tmp_path_factory.mktemp("tiny")
    (directory / "configure.ac").write_text(CONFIGURE_AC)
    (directory / "compiler.in").write_text("@CC@\n")
    shutil.copy(SOURCE / "m4/limbtrace-pgo.m4", directory)
    assert run("autoconf", "-Wall", cwd=directory).stderr == ""
    return directory / "configure"


def test_the_macro_wraps_the_compiler_only_when_asked(configure, profile):
    run(configure)
    assert Path("compiler").read_text() == "cc\n"
    copy = Path(shutil.copy(profile, "app.profile")).resolve()
    run(configure, "--with-pgo-profile=app.profile", f"LIMBTRACE={LIMBTRACE}")
    assert Path("compiler").read_text() == f"{LIMBTRACE} pgo apply {copy} -- cc\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [("yes", "needs a file"), ("missing", "is not a file"), ("a b", "plainer path"), ("cut", "cut:1: ")],
)
def test_configure_refuses_a_profile_that_cannot_work(configure, name, message):
    for path in "a b", "cut":
        Path(path).write_text("limbtrace-pgo 1\n")
    assert message in run(configure, f"--with-pgo-profile={name}", f"LIMBTRACE={LIMBTRACE}", status=1).stderr


@pytest.mark.extended
def test_our_own_build_needs_no_installed_limbtrace():
    if (SOURCE / "config.status").exists():
        pytest.skip("the source tree is configured in place, so no other tree can be built from it")
    Path("main.c").write_text(
        '#include "cli/pgo/source/tokens.h"\n'
        'int main(void) { struct token t; struct scanner s = {"a + b"}; while (scanner_next(&s, &t)); }'
    )
    glib = run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
    run(*TRAIN, "gcc", "-O2", f"-I{SOURCE}", "main.c", SOURCE / "cli/pgo/source/tokens.c", *glib)
    run("./a.out")
    limbtrace("pgo", "save", "-o", "own.profile", ".")

    run(SOURCE / "configure", "--with-pgo-profile=own.profile", "--disable-dependency-tracking", "CC=gcc")
    run("make", "CFLAGS=-O0", "cli/pgo/bootstrap")
    run("make", "cli/pgo/source/libcli_a-tokens.o")
    assert "<scanner_next.cold>" in machine_code("cli/pgo/source/libcli_a-tokens.o")
