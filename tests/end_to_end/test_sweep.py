"""Sweeps of the built-in kernels."""

import json
import os

import pytest
from long_checks import only_always
from tools import require

TRANSFORMS = ["loop-vectorize", "early-exit", "slp", "vector-combine", "matrix",
              "fortran-reductions", "unroll", "inline", "select", "loop-nest",
              "scalar-loop", "simplify", "codegen"]  # fmt: skip


@pytest.mark.parametrize("transform", only_always(["inline", "fortran-reductions", "codegen"], TRANSFORMS))
def test_each_sweep_shows_a_decision_flip(project, transform):
    if transform.startswith("fortran"):
        require("flang-22")
    # The other tests' jobs measure on the last CPU, and these need not wait for it.
    sweep = f"taskset -c {min(os.sched_getaffinity(0))} truecost sweep {transform}"
    done = project.run(f"{sweep} --json --budget 5m --max-trials 3 --rounds 2")
    result = json.loads(done.stdout)
    own = {point["function"]: point for point in result["points"] if not point["setting"]}
    assert any(
        point["changed"] and point["decision"] != own[point["function"]]["decision"]
        for point in result["points"]
    )
    assert not [each for each in result["findings"] if each["outcome"] != "build-stalled"]
    assert os.listdir(project.folder) == []
