"""The fuzzer finds nothing in the plugin, and finds faults once the guards are off."""

import json
import subprocess

import pytest
from fuzz.families import FAMILIES
from fuzz.product import find_product
from fuzz.trial import INTEGER, LEAK, REAL

PAIRS = 400


def skip_unless_it_ran(family, summary):
    if family in summary["skipped"]:
        pytest.skip(summary["skipped"][family])


@pytest.fixture(scope="module")
def seeded(fuzz):
    return fuzz("--seed", 3, "--pairs", PAIRS, "--plans", 8)


def test_a_seeded_run_finds_nothing(seeded):
    done, summary = seeded
    skip_unless_it_ran("loops", summary)
    assert (done.returncode, summary["findings"]) == (0, {}), done.stdout
    assert sum(counts.get("pairs", 0) for counts in summary["families"].values()) >= PAIRS
    assert sum(counts.get("changed", 0) for counts in summary["families"].values()) >= PAIRS / 4
    assert set(summary["layers"]) == {"site", "function", "file", "model"}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_run_has_every_family(seeded, family):
    _, summary = seeded
    skip_unless_it_ran(family, summary)
    assert summary["families"][family].get("pairs")


def test_every_knob_is_tried(fuzz, seeded):
    # The seeded run has too little Fortran to be sure of flang's own knobs.
    done, fortran = fuzz("--only", "fortran", "--pairs", 32, "--plans", 8)
    skip_unless_it_ran("fortran", fortran)
    assert done.returncode == 0, done.stdout
    assert {*seeded[1]["knobs"], *fortran["knobs"]} == set(find_product(unguarded=False).knobs)


# Few programs are miscompiled by any plan, so each seed is one whose first programs include some.
@pytest.mark.parametrize(
    ("family", "seed", "pairs", "kind"),
    [("nests", 139, 30, INTEGER), ("floats", 134, 30, REAL), ("leaks", 1, 20, LEAK)],
)
def test_without_guards_it_finds_a_fault_and_keeps_it(fuzz, tmp_path, family, seed, pairs, kind):
    options = ("--only", family, "--seed", seed, "--pairs", pairs, "--plans", 10)
    done, summary = fuzz("--unguarded", "--keep", tmp_path, *options)
    skip_unless_it_ran(family, summary)
    assert done.returncode == 1 and summary["findings"].get(kind), done.stdout

    pair = next(each for each in sorted(tmp_path.iterdir()) if kind in (each / "finding.txt").read_text())
    assert json.loads((pair / "plan.json").read_text())["overrides"]
    # This goes through the compilers' drivers, which the fuzzer skips.
    script = subprocess.run([pair / "run.sh"], capture_output=True, text=True)
    assert script.returncode == 1 and "> kernel" in script.stdout

    replayed, _ = fuzz("--unguarded", "--replay", pair)
    assert replayed.returncode == 1 and replayed.stdout.startswith(kind)
    guarded, _ = fuzz("--replay", pair)
    assert guarded.returncode == 0, guarded.stdout
