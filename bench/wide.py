"""A small program with a large call tree."""


def wide_program(levels: int) -> str:
    """Each level has two functions that both call the next two, which makes 2^(levels + 1) - 1 contexts."""
    lines = [f"void a{levels}(void) {{}} void b{levels}(void) {{}}"]
    for level in range(levels - 1, 0, -1):
        lines += [f"void {name}{level}(void) {{ a{level + 1}(); b{level + 1}(); }}" for name in "ab"]
    return "\n".join([*lines, "int main(void) { for (int i = 0; i < 20; i++) a1(), b1(); }"])
