"""How long `report` takes on a large profile, and how that grows with the number of contexts."""

import resource
from functools import partial

from harness import Bench, Word, best_of, print_table

FANOUT = 10
VIEWS = ["", "--tree", "--reverse", "--callers=f1_0", "--tree --limit=0", "--format=json"]


def layered_program(layers: int) -> str:
    """Each function calls all those of the next layer, so every call has a context of its own."""
    lines, calls = [], ""
    for layer in range(layers):
        names = [f"f{layer}_{index}" for index in range(FANOUT)]
        lines += [f"__attribute__((noinline)) void {name}(void) {{ {calls} }}" for name in names]
        calls = " ".join(f"{name}();" for name in names)
    return "\n".join([*lines, f"int main(void) {{ {calls} }}\n"])


def processor_seconds(bench: Bench, *command: Word) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    bench.run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(bench: Bench) -> None:
    header, columns = ["report"], []
    for layers in (4, 5):
        (bench.scratch / "layers.c").write_text(layered_program(layers))
        program = bench.compile("layers", "layers.c", "-finstrument-functions")
        bench.run(bench.limbtrace, "record", "-o", "layers.data", program)
        report = partial(processor_seconds, bench, bench.limbtrace, "report", "layers.data")
        columns.append(best_of(3, {view: partial(report, *view.split()) for view in VIEWS}))
        header.append(f"{sum(FANOUT**layer for layer in range(layers + 1)):,} contexts")
    rows = [[view or "(no option)", *(column[view] for column in columns)] for view in VIEWS]
    print_table("Processor seconds for a report", header, rows)
