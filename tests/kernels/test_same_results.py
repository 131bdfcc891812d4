"""No plan changes a result, and an idle plugin changes no byte.

TRUECOST_RANDOM_PLANS sets how many plans each program gets on each target.
"""

import os
import random
import shutil

import pytest
from kernels import AARCH64_LIBRARIES, KNOBS, NEON, SOURCES, SVE, WITH_FMA, WITHOUT_FMA, Built, needs_x86
from plans import LLVM, NEWEST_LLVM, override

pytestmark = needs_x86
PLANS = int(os.environ.get("TRUECOST_RANDOM_PLANS", "2"))


def random_plan(functions, chance):
    """What the plugin offered or withheld, and knobs that it never mentioned."""
    anywhere = [name for name, knob in KNOBS.items() if knob["scope"] != "file" and knob["trial_values"]]
    plan = []
    for name, log in functions.items():
        if "kernel_" not in name:
            continue
        keys = [option["override"] for option in log["options"] + log["withheld"]]
        keys = [key for key in keys if KNOBS[key["knob"]]["scope"] != "file"]
        keys = chance.sample(keys, min(4, len(keys)))
        for knob in chance.sample(anywhere, 3):
            keys.append({"layer": "LAYER_FUNCTION", "function": name, "knob": knob})
        for key in keys:
            value = chance.choice(KNOBS[key["knob"]]["trial_values"])
            plan.append(key | {"value": value, "fp_as_flags_allow": False})
    return plan


def targets():
    """All with scripts/test-long and scripts/check-llvm."""
    if os.environ.get("TRUECOST_LONG_TESTS") == "1":
        return [WITH_FMA, WITHOUT_FMA, NEON, SVE]
    return [WITH_FMA, WITHOUT_FMA, NEON] if LLVM == NEWEST_LLVM else [WITH_FMA]


@pytest.mark.parametrize("target", targets())
@pytest.mark.parametrize("name", SOURCES)
def test_random_plans_give_the_same_bits(tmp_path, untuned, name, target):
    if target in (NEON, SVE):
        if name.endswith(".f90"):
            pytest.skip("flang has no runtime library for AArch64 here")
        if not shutil.which("qemu-aarch64") or not (AARCH64_LIBRARIES / "include/c++").exists():
            pytest.skip("qemu-user or libstdc++-12-dev-arm64-cross is not installed")
    bare = Built(tmp_path / "bare", name, None, target)
    codes = set()
    for seed in range(PLANS):
        plan = random_plan(untuned(name, target).functions, random.Random(f"{name} {target} {seed}"))
        tuned = Built(tmp_path / str(seed), name, plan, target, watch=())
        assert tuned.output == bare.output, f"seed {seed}"
        codes.add(tuned.code)
    assert codes - {bare.code}, "the plans did nothing"
    # flang does not always give the same object twice.
    if not name.endswith(".f90"):
        assert untuned(name, target).object == bare.object, "watching changed the object"


@pytest.mark.parametrize("name", [*(name for name in SOURCES if not name.endswith(".c")), "local.f90"])
def test_debug_information_changes_no_fingerprint(tmp_path, name):
    if name == "local.f90":
        name = tmp_path / name
        name.write_text("! Flags:\nprogram p\n  integer :: i\n  print *, [(i * i, i = 1, 99)]\nend\n")
    prints = [
        {key: log["fingerprint"] for key, log in Built(tmp_path, name, [], flags=[flag]).functions.items()}
        for flag in ("-g0", "-gline-tables-only", "-g")
    ]
    assert prints[0] == prints[1] == prints[2]


def test_the_kernels_would_show_a_changed_bit(tmp_path):
    name, fast = "loop-vectorize.loops.c", ["-fassociative-math", "-fno-signed-zeros"]
    bare, held, freed = (
        Built(tmp_path / str(index), name, plan, flags=fast).output
        for index, plan in enumerate(
            [None, [override("vectorize.width=2")], [override("vectorize.width=2!")]]
        )
    )
    assert held == bare != freed


@pytest.mark.parametrize("name", ["unroll.loops.c", "inline.templates.cpp"])
def test_a_plan_that_matches_nothing_gives_the_bare_object(tmp_path, name):
    stale = override("kernel_filter:vectorize.width=1") | {"fingerprint": "0123456789abcdef"}
    elsewhere = override("vectorize.width=1") | {"unit": "other.c"}
    bare = Built(tmp_path, name, None).object
    assert Built(tmp_path, name, [], watch=()).object == bare
    assert Built(tmp_path, name, [stale, elsewhere, override("f:slp.enable=0")]).object == bare
