"""No plan makes code branch on a value that the source handles without a branch.

Valgrind is told that the key is undefined, and so reports each branch or address that depends on it.
"""

import json
import subprocess

import pytest
from plans import BUILD
from safety import WITH_FMA, build, check_tuned, needs_x86, outcome
from tools import require

pytestmark = needs_x86
VALGRIND = ["valgrind", "--quiet", "--vgdb=no"]
# Valgrind would spend most of its time reading the symbols of a shared C library.
# For Valgrind's header, where the compiler has a system root of its own.
FLAGS = [*WITH_FMA, "-static", "-idirafter/usr/include"]


@pytest.fixture(autouse=True)
def needs_valgrind():
    require("valgrind")


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("masked_ladder.c", "kernel:select.form=2"),
        ("masked_ladder.c", "model:select.form=1"),
        ("masked_after_check.c", "kernel:select.form=2"),
        ("masked_under_branch.c", "kernel:select.speculation=0"),
        ("masked_scan.c", "kernel:vectorize.width=1"),
        ("masked_by_helper.c", "kernel:inline.extra-threshold=3000"),
        ("masked_in_long_loop.c", "kernel:loop.unswitch-threshold=1500"),
        ("bitwise_condition.c", "kernel:loop.unswitch-threshold=1500"),
        ("secret_argument.c", "rotate:simplify.specialize=1"),
    ],
)
def test_a_mask_does_not_become_a_branch(tmp_path, source, settings):
    _, (verdict, digest) = check_tuned(tmp_path, [source], FLAGS, settings, VALGRIND)
    assert verdict == "constant"
    unguarded = build(tmp_path / "unguarded", [source], FLAGS, settings, guarded=False)
    assert outcome(unguarded, VALGRIND) == (0, ["leaks", digest])


@pytest.mark.parametrize(
    "source", ["masked_ladder.c", "masked_after_check.c", "masked_under_branch.c", "masked_scan.c"]
)
def test_nor_under_all_knobs_for_scalar_code_and_the_code_generator(tmp_path, source):
    catalogue = json.loads(subprocess.check_output([BUILD / "bin/truecost", "knobs", "--json"]))
    settings = [
        f"{knob['name']}={knob['trial_values'][0]}" for knob in catalogue if knob["llvm_value"] is not None
    ]
    _, (verdict, _) = check_tuned(tmp_path, [source], FLAGS, " ".join(settings), VALGRIND)
    assert verdict == "constant"


def test_an_if_in_the_source_may_become_a_branch(tmp_path):
    _, (verdict, digest) = outcome(build(tmp_path / "bare", ["source_branch.c"], FLAGS), VALGRIND)
    assert verdict == "constant"
    tuned = build(tmp_path / "tuned", ["source_branch.c"], FLAGS, "kernel:select.form=2")
    assert outcome(tuned, VALGRIND) == (0, ["leaks", digest])
