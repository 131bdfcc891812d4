"""What the wrapper's tests share: a source, a plan that changes its code, and a spy compiler."""

SOURCE = """
void scale(int *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 3 + 1;
}
"""
MAIN = "void scale(int *, int);\nint main(void) { int a = 2; scale(&a, 1); return a != 7; }\n"

DEAR_VECTORS = {
    "layer": "LAYER_FILE",
    "knob": "cost.arithmetic",
    "match": {"type": "vector"},
    "value": 10000,
}


class Spy:
    """./spy is clang behind a script that notes each command, and can misbehave when tuned."""

    def __init__(self, project):
        self._project = project
        self._log = project.write("spy.log", "")
        self.when_tuned(":")

    def when_tuned(self, action, compiler="clang-22"):
        self._project.write(
            "spy",
            f"""#!/bin/sh
[ "$1" = --version ] || echo "$*" >> {self._log}
case "$*" in *-fpass-plugin=*) {action} ;; esac
exec {compiler} "$@"
""",
        ).chmod(0o755)

    def commands(self):
        return self._log.read_text().splitlines()


def compiled(project, command):
    """The object that a command makes."""
    output = project.folder / "out.o"
    output.unlink(missing_ok=True)
    project.run(f"{command} -c -o out.o")
    return output.read_bytes()


def is_tuned(code):
    return b"truecost " in code
