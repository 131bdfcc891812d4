"""No plan changes a result where the compiler is free to choose among several."""

import re
import subprocess

import pytest
from safety import FREESTANDING, WITH_FMA, build, check_same_result, check_tuned, needs_x86, outcome
from tools import require

pytestmark = needs_x86
NO_INLINING = "kernel:inline.extra-threshold=-1000"
UNFUSED = [*WITH_FMA, "-ffp-contract=off"]

CASES = [
    ("unrolled_product.c", WITH_FMA, "kernel:vectorize.width=1"),
    ("unrolled_product.c", WITH_FMA, "kernel:vectorize.interleave=1"),
    ("unrolled_product.c", WITH_FMA, "model:vectorize.max-interleave=1"),
    ("inlined_product.c", WITH_FMA, NO_INLINING),
    ("inlined_product.c", WITH_FMA, "model:inline.extra-threshold=-1000"),
    ("constant_exponent.c", UNFUSED, NO_INLINING),
    ("fused_despite_pragma.c", [*WITH_FMA, "-ffp-contract=fast"], NO_INLINING),
    ("integer_power.f90", UNFUSED, "kernel:unroll.full=1"),
    ("default_contraction.f90", WITH_FMA, "inline.extra-threshold=-1000"),
    ("flush_to_zero.c", UNFUSED, NO_INLINING),
    ("rounding_mode.c", UNFUSED, NO_INLINING),
    ("constant_query.c", WITH_FMA, NO_INLINING),
    ("wild_casts.c", [*WITH_FMA, "-DRESULT=unsigned char"], "kernel:vectorize.width=1"),
    ("wild_casts.c", [*WITH_FMA, "-DRESULT=unsigned"], "kernel:vectorize.width=1"),
    ("library_by_pointer.c other_library.c", UNFUSED, "kernel:inline.extra-threshold=3000"),
    ("uneven_tiles.c", [*WITH_FMA, "-fenable-matrix"], "matrix.loops=1 matrix.force-fusion=1"),
    ("folded_library_call.c other_library.c", UNFUSED, NO_INLINING),
]


@pytest.mark.parametrize(
    ("sources", "flags", "settings"), CASES, ids=[f"{case[0]} {case[2]}" for case in CASES]
)
def test_the_bits_stay(tmp_path, sources, flags, settings):
    check_same_result(tmp_path, sources.split(), flags, settings)


@pytest.mark.parametrize("flags", [[], ["-g"], ["-flto=thin"], ["-flto", "-g"]], ids=str)
def test_a_file_is_left_bare_where_a_plan_would_change_an_uncertified_function(tmp_path, flags):
    sources, settings = ["last_call.c"], "other:inline.extra-threshold=5000"
    bare = check_tuned(tmp_path, sources, [*UNFUSED, *flags], settings)
    assert outcome(build(tmp_path / "freed", sources, [*UNFUSED, *flags], settings + "!")) != bare


def test_flangs_default_contraction_is_certified_and_tuned(tmp_path):
    sources, settings = ["contracted_loop.f90"], "vectorize.width=2"
    check_tuned(tmp_path, sources, WITH_FMA, settings)
    listings = [
        subprocess.check_output(["llvm-objdump-22", "--disassemble-symbols=kernel", tmp_path / name / "program"], text=True)
        for name in ("bare", "tuned")
    ]
    assert [bool(re.search(r"vfn?madd\w+pd.*%ymm", each)) for each in listings] == [True, False]
    assert re.search(r"vfn?madd\w+pd.*%xmm", listings[1])


def test_a_table_of_labels_does_not_stop_the_compile(tmp_path):
    check_tuned(tmp_path, ["label_table.c"], [*WITH_FMA, "-ffp-contract=fast-honor-pragmas"], "vectorize.width=2")


def test_excess_precision_on_x87(tmp_path):
    flags = ["-O3", "-m32", "-march=i686", "-ffp-contract=off", *FREESTANDING]
    try:
        outcome(build(tmp_path / "probe", ["excess_precision.c"], flags))
    except OSError as error:
        pytest.skip(f"this kernel does not run 32-bit programs: {error}")
    check_same_result(tmp_path, ["excess_precision.c"], flags, NO_INLINING)


def test_x87_code_keeps_its_order_and_its_spills(tmp_path):
    flags = ["-O3", "-m32", "-march=i686", "-ffp-contract=off", *FREESTANDING]
    settings = "codegen.allocate-backwards=1 codegen.schedule=0 codegen.hoist=0 codegen.sink=0"
    programs = [
        build(tmp_path / str(index), ["spilled_x87.c"], flags, *plan)
        for index, plan in enumerate([(None,), (settings,), (settings, False)])
    ]
    extract = ["llvm-objcopy-22", "-O", "binary", "--only-section=.text"]
    bare, tuned, unguarded = (subprocess.check_output([*extract, each, "-"]) for each in programs)
    assert bare == tuned != unguarded


@pytest.mark.parametrize("layer", ["kernel", "model"])
def test_a_dot_product_on_aarch64(tmp_path, layer):
    require("qemu-aarch64")
    settings = f"{layer}:vectorize.width=1 {layer}:vectorize.interleave=1"
    flags = ["-O3", "--target=aarch64-linux-gnu", *FREESTANDING]
    check_same_result(tmp_path, ["dot_product.c"], flags, settings, runner=["qemu-aarch64"])


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
@pytest.mark.parametrize(
    ("sources", "settings"),
    [
        (["inlined_product.c", "inlined_product_helper.c"], NO_INLINING),
        (["inlined_product.c", "inlined_product_helper.c"], "model:inline.extra-threshold=-1000"),
        (["unrolled_product.c"], "kernel:vectorize.width=1"),
    ],
)
def test_the_bits_stay_in_a_link(tmp_path, lto, sources, settings):
    flags = [*WITH_FMA, lto, "-DTWO_FILES"]
    bare = outcome(build(tmp_path / "bare", sources, flags))
    assert bare[0] == 0 and bare[1]
    assert outcome(build(tmp_path / "tuned", sources, flags, settings)) == bare
    # No option reaches the plugin in a link, but a plan can free floating point.
    assert outcome(build(tmp_path / "freed", sources, flags, settings + "!")) != bare
