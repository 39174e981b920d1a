"""Libraries that come and go, and the names that choose them."""

import os

import pytest
from support import INSTRUMENT, build, limbtrace, record

LOADER = """#include <dlfcn.h>
    #include <stdio.h>
    int main(int count, char **paths) {
        for (int i = 1; i < count; i++) {
            void *plugin = dlopen(paths[i], FLAGS);
            printf("%ld ", ((long (*)(void))dlsym(plugin, "start"))());
            if (CLOSES) dlclose(plugin);
        }
    }"""
PLUGIN = """long leaf(long), calls_leaf_twice(long), missing(void);
    __attribute__((constructor)) static void begin(void) { leaf(0); }
    long start(void) { return calls_leaf_twice(0); }
    #ifdef LAZY
    long never(void) { return missing(); }
    #endif
    """


def loader(flags, closes):
    return build(LOADER, f"-DFLAGS={flags}", f"-DCLOSES={int(closes)}", output="loader")


@pytest.mark.parametrize(
    ("binding", "flags"), [("RTLD_LAZY", "-DLAZY"), ("RTLD_NOW|RTLD_DEEPBIND", "-fno-plt")]
)
def test_a_library_is_traced_from_its_users_constructor_each_time_it_is_loaded(specimen, binding, flags):
    plugin = specimen.program(PLUGIN, "-shared", "-fPIC", flags, output="plugin.so")
    report = record(loader(binding, closes=True), *[plugin] * 20, options=["--library", "libspecimen"])
    assert report.run.stdout == "3 " * 20
    assert report.path_calls == {"leaf": 20, "calls_leaf_twice": 20, "calls_leaf_twice;leaf": 40}


def test_each_of_two_copies_keeps_its_own_callers():
    plugins = []
    for number in 1, 2:
        library = build(
            f"long which(void) {{ return {number}; }}", "-shared", "-fPIC", output=f"libcopy-{number}.so"
        )
        source = "long which(void); long start(void) { return which() + 10 * which(); }"
        plugins.append(build(source, "-shared", "-fPIC", library, output=f"plugin{number}.so"))
    report = record(loader("RTLD_LAZY", closes=False), *plugins, options=["--library", "libcopy"])
    assert report.run.stdout == "11 22 "
    assert report.calls == {"which": 4}
    assert {function["module"] for function in report.json["functions"]} == {"libcopy-1.so", "libcopy-2.so"}


def test_a_library_in_the_place_of_an_unloaded_one_keeps_its_own_name():
    plugins = []
    for name in "red", "tan":
        source = f"long {name}(void) {{ return 1; }} long start(void) {{ return {name}() + {name}(); }}"
        plugins.append(build(source, "-shared", "-fPIC", output=f"libcolour-{name}.so"))
    report = record(loader("RTLD_NOW", closes=True), *plugins, plugins[0], options=["--library", "colour"])
    assert report.calls == {"red": 4, "tan": 2}


def test_names_that_match(specimen):
    program = specimen.program("calls.c")
    link = os.path.abspath("another name")
    os.symlink(specimen.library(), link)
    for name in "specimen", "libspecimen.so", "libspecimen.so.1.2", link:
        report = record(program, options=["--library", name])
        assert report.calls["apply"] == 100
        assert "matched no" not in report.warnings


@pytest.mark.parametrize("name", ["libspec", "libspecimens", "/no/such/libspecimen.so", "\x1b[31m"])
def test_a_name_that_matches_nothing_gets_the_list_of_libraries(specimen, name):
    recorded = limbtrace("record", "--library", name, "--", specimen.program("calls.c"))
    for message in recorded.stderr, limbtrace("report", status=1).stderr:
        assert f"--library {name.replace(chr(27), '?')} matched no library" in message
        assert "libspecimen.so, libc.so.6" in message


def test_a_name_need_match_in_only_one_process_of_the_run(specimen):
    script = f"/bin/true; {specimen.program('calls.c')}; /bin/true"
    report = record("sh", "-c", script, options=["--library", "libspecimen", "--library", "libnone"])
    assert report.calls["apply"] == 100
    assert "--library libnone matched no library" in report.run.stderr
    assert "--library libnone matched no library" in report.warnings


def test_an_empty_name_is_wrong_usage():
    assert "such as libgmp" in limbtrace("record", "--library", " ,", "--", "true", status=2).stderr


@pytest.mark.parametrize("flags", [[], INSTRUMENT])
def test_an_untraced_gmp_is_pointed_out(flags):
    program = build(
        '#include <dlfcn.h>\nint main(void) { return !dlopen("libgmp.so.10", RTLD_NOW); }', *flags
    )
    limbtrace("record", "--", program)
    report = limbtrace("report", status=None)
    assert (
        "libgmp.so.10 was loaded but not traced: record with --library libgmp"
        in report.stdout + report.stderr
    )
