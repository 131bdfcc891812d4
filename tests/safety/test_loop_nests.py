"""The passes that LLVM leaves off get no nest that they are known to miscompile."""

import pytest
from safety import WITH_FMA, check_same_result, check_tuned, needs_x86

pytestmark = needs_x86
INTERCHANGE, JAM, POLLY = "kernel:nest.interchange=2", "kernel:nest.unroll-and-jam=4", "kernel:nest.polly=32"


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("compound_exit.c", INTERCHANGE),
        ("step_decides_exit.c", INTERCHANGE),
        ("last_match.c", INTERCHANGE),
        ("last_match.c", "model:nest.interchange=1"),
        ("outer_step.c", INTERCHANGE),
        ("sum_read_inside.c", INTERCHANGE),
        ("colliding_scatter.c", JAM),
        ("truncated_start.c", POLLY),
        ("unsigned_bound.c", POLLY),
        ("assumed_bound.c", POLLY),
        ("split_block.c", POLLY),
    ],
)
def test_the_result_stays(tmp_path, source, settings):
    check_same_result(tmp_path, [source], WITH_FMA, settings)


def test_a_guarded_loop_still_ends(tmp_path):
    # -O3 would move the guard out of the nest first.
    check_same_result(tmp_path, ["guarded_inner_loop.c"], [*WITH_FMA, "-O2"], INTERCHANGE)


@pytest.mark.parametrize(
    ("source", "settings"), [("shared_row.c", INTERCHANGE), ("overlapping_vectors.c", JAM)]
)
def test_a_nest_that_older_versions_miscompiled(tmp_path, source, settings):
    """LLVM 22.1.8 declines these by itself, so they pass without the guards too."""
    check_tuned(tmp_path, [source], WITH_FMA, settings)
