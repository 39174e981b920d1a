"""What the tests share: where the installed copy is, and how to build, record and report."""

import json
import os
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["TEST_BUILD_DIR"])
PREFIX = Path(os.environ["TEST_PREFIX"])
LIB = Path(os.environ["TEST_LIB_DIR"])
LIMBTRACE = Path(os.environ["TEST_BIN_DIR"]) / "limbtrace"
WORKLOADS = SOURCE / "bench" / "workloads"

INSTRUMENT = ["-O2", "-g", "-finstrument-functions"]
INSTALLED = [f"-I{PREFIX}/include", f"-L{LIB}", f"-Wl,-rpath,{LIB}"]


def need(*programs):
    """Skip the test, loudly, unless these programs are installed."""
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def run(*command, status=0, env=None, timeout=300, input=None, cwd=None):
    """Run a command and check its status as a shell shows it (None accepts any). env adds variables."""
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="surrogateescape",
        start_new_session=True,
    ) as child:
        try:
            output, errors = child.communicate(input, timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    code = 128 - child.returncode if child.returncode < 0 else child.returncode
    assert status in (None, code), f"{command} ended with {code}:\n{output[-3000:]}\n{errors[-3000:]}"
    return subprocess.CompletedProcess(command, code, output, errors)


def limbtrace(*arguments, **options):
    return run(LIMBTRACE, *arguments, **options)


def build(source, *flags, compiler="gcc", output=None):
    """Compile a file, or C text, in the working directory and return the result's path."""
    need(compiler)
    if isinstance(source, str):
        text, source = source, Path(f"{output or 'program'}.{'cc' if compiler.endswith('++') else 'c'}")
        source.write_text(text)
    result = Path(output or source.stem).resolve()
    run(compiler, source, "-o", result, *INSTALLED, *flags)
    return result


class Report:
    """A parsed `report --format json`. Paths are function names joined by semicolons."""

    def __init__(self, *arguments):
        result = limbtrace("report", "--format", "json", *arguments)
        self.warnings = result.stderr
        self.json = json.loads(result.stdout)
        self.functions = {function["name"]: function for function in self.json.get("functions", [])}
        self.contexts, self.calls, self.path_calls = {}, Counter(), Counter()
        paths = {None: ""}
        for context in self.json["contexts"]:
            path = paths[context["id"]] = f"{paths[context['parent']]};{context['function']}".lstrip(";")
            self.contexts[path] = context
            self.calls[context["function"]] += context["calls"] or 0
            self.path_calls[path] += context["calls"] or 0


def record(*command, options=(), **run_options):
    """Record a command into ./limbtrace.data and return its report."""
    result = limbtrace("record", *options, "--", *command, **run_options)
    report = Report()
    report.run = result
    return report
