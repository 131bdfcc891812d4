"""Counts keep the same promises as any other part of a plan."""

import pytest
from plans import counts
from safety import WITH_FMA, build, check_same_result, check_tuned, needs_x86, outcome
from test_constant_time import FLAGS, VALGRIND
from test_stack_frames import check_frame_stays
from tools import require

pytestmark = needs_x86

# Every call in it is hot.
HOT = [counts("kernel", "hot 1; calls 1G")]
UNFUSED = [*WITH_FMA, "-ffp-contract=off"]


def test_a_hot_call_does_not_expose_a_constant(tmp_path):
    check_same_result(tmp_path, ["library_by_pointer.c", "other_library.c"], UNFUSED, HOT)


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_nor_does_it_in_a_link(tmp_path, lto):
    sources, flags = ["hot_product.c"], [*WITH_FMA, lto]
    bare = check_tuned(tmp_path, sources, flags, HOT)
    freed = [each | {"fp_as_flags_allow": True} for each in HOT]
    assert outcome(build(tmp_path / "freed", sources, flags, freed)) != bare


def test_nor_is_a_product_folded(tmp_path):
    check_same_result(tmp_path, ["hot_product.c"], WITH_FMA, HOT)


def test_a_hot_helpers_mask_does_not_become_a_branch(tmp_path):
    require("valgrind")
    _, (verdict, digest) = check_tuned(tmp_path, ["masked_by_helper.c"], FLAGS, HOT, VALGRIND)
    assert verdict == "constant"
    unguarded = build(tmp_path / "unguarded", ["masked_by_helper.c"], FLAGS, HOT, guarded=False)
    assert outcome(unguarded, VALGRIND) == (0, ["leaks", digest])


def test_a_hot_callee_with_large_locals_is_not_inlined(tmp_path):
    check_frame_stays(tmp_path, "large_locals.c", ["-DLOCAL_BYTES=2048"], HOT)
