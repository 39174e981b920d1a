"""On an interpreter that raises its errors with longjmp, every count equals gcov's from the same run."""

import json
from pathlib import Path

import pytest
from support import WORKLOADS, record, run

DUKTAPE = Path("/usr/share/duktape")

SCRIPT = """
    function fail(depth) {
        return depth ? [depth].map(function () { return fail(depth - 1); }) : null.x;
    }
    var caught = 0;
    for (var i = 0; i < 300; i++) {
        try { fail(i % 7); } catch (error) { caught += String(error).replace(/[a-z]+/g, "x").length; }
        try { JSON.parse("[1, {" + i); } catch (error) { caught++; }
        try { eval("(" + i); } catch (error) { caught++; }
    }
    print(caught);
"""

# gcov takes each return from setjmp for another call.
CALL_SETJMP = {"duk_handle_safe_call", "duk_js_execute_bytecode"}


@pytest.mark.slow
def test_counts_equal_gcov_s():
    if not DUKTAPE.exists():
        pytest.skip("duktape-dev is not installed")
    sources = [WORKLOADS / "duk_run.c", DUKTAPE / "duktape.c"]
    # gcov counts nothing for a function that must be inlined.
    flags = ["-O0", "--coverage", "-finstrument-functions", "-Dalways_inline=unused"]
    run("gcc", *flags, f"-I{DUKTAPE}", *sources, "-lm", "-o", "duk")
    Path("errors.js").write_text(SCRIPT)
    report = record("./duk", "errors.js")

    files = json.loads(run("gcov", "--json-format", "--stdout", "duk-duktape.gcda").stdout)["files"]
    counts = {
        function["name"]: function["execution_count"] for file in files for function in file["functions"]
    }
    expected = {name: count for name, count in counts.items() if name not in CALL_SETJMP}
    assert sum(count > 0 for count in expected.values()) > 400
    assert {name: report.calls[name] for name in expected} == expected
    assert report.json["open_calls"] == 0
