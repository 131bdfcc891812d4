"""With each version of LLVM, a knob either changes code or is said to be missing."""

import functools
import subprocess
from collections import defaultdict

import pytest
from kernels import Built, needs_x86
from plans import CLANG, LLVM, NEWEST_LLVM, override, plugin_flags
from test_knobs import EFFECTS, SENTENCES, program_for

pytestmark = [needs_x86, pytest.mark.skipif(LLVM == NEWEST_LLVM, reason="kernels/test_knobs.py has its knobs")]

TRIALS = defaultdict(list)
for program, rows in [*((program_for(each), rows) for each, rows in EFFECTS.items()), *SENTENCES.items()]:
    for setting, kernel, *_ in rows:
        if program.endswith(".c"):
            TRIALS[override(setting)["knob"]].append((program, f"kernel_{kernel}", setting))

# The kernels were written for the newest version. These ones give such a knob nothing to change.
IDLE = {"cost.cast": [19], "codegen.spill-in-place": [19, 20, 21]}


@pytest.fixture(scope="module")
def untuned(tmp_path_factory):
    return functools.cache(lambda name: Built(tmp_path_factory.mktemp("untuned"), name, []))


def is_missing(folder, knob):
    source = folder / "f.c"
    source.write_text("int f(int x) { return x; }")
    flags = plugin_flags(CLANG, folder, [override(f"f:{knob}")])
    command = [CLANG, "-O2", "-c", source, "-o", "/dev/null", *flags, "-mllvm", "-truecost-strict"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 or "this compiler has no" in done.stderr, done.stderr
    return done.returncode != 0


@pytest.mark.parametrize("knob", TRIALS)
def test_a_knob_acts_or_is_refused_aloud(tmp_path, untuned, knob):
    if is_missing(tmp_path, TRIALS[knob][0][2]):
        assert not any(knob in untuned(program).offers(kernel) for program, kernel, _ in TRIALS[knob])
        return
    for index, (program, kernel, setting) in enumerate(TRIALS[knob]):
        after = Built(tmp_path / str(index), program, [override(f"{kernel}:{setting}")])
        if after.kernels[kernel] != untuned(program).kernels[kernel] or (
            knob.endswith("alignment") and after.code != untuned(program).code
        ):
            assert after.output == untuned(program).output
            return
    assert LLVM in IDLE.get(knob, ()), "it changed no kernel"


def test_a_forced_count_does_not_pass_a_dependence(tmp_path):
    source = tmp_path / "near.c"
    source.write_text(
        "// Flags:\n#include <stdio.h>\nint a[999];"
        "__attribute__((noinline)) void f(long n) { for (long i = 8; i < n; i++) a[i] = a[i - 8] + 1; }"
        'int main(int count, char **words) { f(990 + count); printf("%d\\n", a[900]); }'
    )
    assert Built(tmp_path / "tuned", source, [override("f:vectorize.interleave=8")]).output == "112\n"
