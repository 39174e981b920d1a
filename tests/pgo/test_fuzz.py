"""The readers under libFuzzer. The usual run is a short, seeded one on the objects that make built.

TEST_FUZZ_SECONDS asks for a long one, on a build with coverage feedback and sanitizers throughout.
"""

import gzip
import os
import re
import shutil
from pathlib import Path

from pgo.project import VERSION_1, Project
from support import BUILD, SOURCE, need, run

SECONDS = os.environ.get("TEST_FUZZ_SECONDS")
READERS = [
    *("pgo/fit/*.c", "pgo/profile/*.c", "pgo/source/*.c", "pgo/llvm/remap.c", "pgo/llvm/text.c"),
    *("pgo/llvm/expanded.c", "pgo/llvm/listing.c"),
    *("pgo/gcc/data_*.c", "pgo/gcc/notes.c", "pgo/gcc/records.c", "util/error.c", "util/text.c"),
]


def build_fuzzer():
    need("clang", "pkg-config")
    sources = [path for pattern in READERS for path in (SOURCE / "cli").glob(pattern)]
    readers = ["-O1", *sources] if SECONDS else [BUILD / "cli/libcli.a"]
    flags = ["-gline-tables-only", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    includes = ["-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/libtrace"]
    libraries = run("pkg-config", "--cflags", "--libs", "glib-2.0", "libxxhash").stdout.split()
    run(
        "clang", *flags, *includes, Path(__file__).with_name("fuzz_readers.c"), *readers, *libraries, "-ofuzz"
    )


def write_seeds(profile, monkeypatch):
    """The notes are of an edited source, so that blocks have to be paired. They hold no time and no path."""
    monkeypatch.setenv("PWD", "/proc/self/cwd")
    project = Project("project", flags=["-O2", "-frandom-seed=1"])
    project.edit("machine.c", "state %= modulus;", "state %= sink == 3 ? mix(i) : modulus;")
    stem = project.train().directory / "machine"
    samples = re.search(r"^listing.*", VERSION_1.read_text(), re.M | re.S)[0]
    source = gzip.decompress(stem.with_suffix(".limbtrace.gz").read_bytes())
    seeds = {
        "notes": stem.with_suffix(".gcno").read_bytes(),
        "data": Path("machine.gcda").read_bytes(),  # in the working directory of the run
        "profile": (profile.read_text().removesuffix("end\n") + samples).encode(),
        "source": source[source.rindex(b"\n# ", 0, source.index(b"sink;")) :],
    }
    Path("seeds").mkdir()
    for name, content in seeds.items():
        Path(name).write_bytes(content)
        shutil.copy(name, "seeds")


def test_no_input_crashes_a_reader_and_what_is_saved_loads_again(profile, monkeypatch):
    build_fuzzer()
    write_seeds(profile, monkeypatch)
    options = [f"-max_total_time={SECONDS}"] if SECONDS else ["-seed=1", "-runs=1500", "-keep_seed=1"]
    result = run("./fuzz", *options, "seeds", env={"G_SLICE": "always-malloc"}, timeout=None)
    assert int(re.search(r"^Done (\d+) runs", result.stderr, re.M)[1]) >= 1500
