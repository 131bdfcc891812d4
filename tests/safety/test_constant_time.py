"""No plan makes code branch on a value that the source handles without a branch.

Valgrind is told that the key is undefined, and so reports each branch or address that depends on it.
"""

import pytest
from safety import WITH_FMA, build, check_tuned, needs, needs_x86, outcome

pytestmark = [needs_x86, needs("valgrind")]
VALGRIND = ["valgrind", "--quiet", "--vgdb=no"]
# Valgrind would spend most of its time reading the symbols of a shared C library.
FLAGS = [*WITH_FMA, "-static"]


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("masked_ladder.c", "kernel:select.form=2"),
        ("masked_ladder.c", "model:select.form=1"),
        ("masked_after_check.c", "kernel:select.form=2"),
        ("masked_under_branch.c", "kernel:select.speculation=0"),
        ("masked_scan.c", "kernel:vectorize.width=1"),
        ("masked_by_helper.c", "kernel:inline.extra-threshold=3000"),
    ],
)
def test_a_mask_does_not_become_a_branch(tmp_path, source, settings):
    _, (verdict, digest) = check_tuned(tmp_path, [source], FLAGS, settings, VALGRIND)
    assert verdict == "constant"
    unguarded = build(tmp_path / "unguarded", [source], FLAGS, settings, guarded=False)
    assert outcome(unguarded, VALGRIND) == (0, ["leaks", digest])


def test_an_if_in_the_source_may_become_a_branch(tmp_path):
    _, (verdict, digest) = outcome(build(tmp_path / "bare", ["source_branch.c"], FLAGS), VALGRIND)
    assert verdict == "constant"
    tuned = build(tmp_path / "tuned", ["source_branch.c"], FLAGS, "kernel:select.form=2")
    assert outcome(tuned, VALGRIND) == (0, ["leaks", digest])
