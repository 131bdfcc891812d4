"""A real calibration on a part of the corpus. What it finds depends on the machine, so nothing here does."""

import json
import os
import re
import signal
from pathlib import Path

import grpc
import pytest
from browser import open_report
from fake_daemon import call
from long_checks import long
from programs import isa_of, query, tune, wait_until, write_program

ROOT = Path(__file__).parents[2]
CALIBRATE = ["truecost", "calibrate", "--json", "--march", "native", "--budget"]


def calibrate(project):
    """A slow machine needs longer for the least that a calibration does."""
    for budget in ("20s", "60s"):
        done = project.run([*CALIBRATE, budget], check=False)
        if "the budget ended" not in done.stderr:
            break
    if "too few programs" in done.stderr and "TRUECOST_PYTHON" in os.environ:
        pytest.skip("conda-forge lacks the libraries of the corpus")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"stderr": done.stderr}


def test_the_corpus_has_thirty_libraries_and_none_of_the_suites():
    def packages(files):
        return {word for file in files for line in re.findall(r"Packages: (.*)", file.read_text()) for word in line.split()}

    corpus = packages(ROOT.glob("models/corpus/*/*"))
    assert len(corpus) >= 30 and not corpus & packages(ROOT.glob("bench/suite/*"))
    held_out = {file.stem for file in ROOT.glob("models/corpus/held-out/*")}
    prior = {row.split(",")[0] for row in (ROOT / "models/corpus/prior.csv").read_text().splitlines()}
    assert len(held_out) >= 10 and len(prior) >= 20 and not held_out & prior


@long
def test_what_an_interrupted_calibration_measured_is_kept(project):
    command = project.start([*CALIBRATE, "40s"])
    assert any("native, decisions" in line for line in command.stderr)
    wait_until(lambda: query(project, "SELECT 1 FROM decisions"))
    command.send_signal(signal.SIGINT)
    command.communicate()
    assert command.returncode == 130
    with pytest.raises(grpc.RpcError, match="truecost calibrate"):
        call(project.home, "GetModel")
    result = calibrate(project)
    assert 1 <= result["resumed_experiments"] < result["experiments"]


def test_a_calibration_builds_on_tunings_and_its_evidence_can_be_queried(project):
    write_program(project)
    tune(project, options=["--min-gain", "90%"], run="./a", trials=3)
    tuned = query(project, "SELECT features FROM decisions")
    assert tuned and all("size=" in features for features, in tuned)

    result = calibrate(project)
    [model] = result["models"]
    assert len(tuned) <= result["resumed_experiments"] < result["experiments"]
    assert "goes without" not in result["stderr"] and "passed over" not in result["stderr"]
    assert result["accepted"] == model["accepted"] == bool(model["plan"]["overrides"])
    assert model["verdict"] in " ".join(project.run("truecost report").stdout.split())
    assert model["metric"] == ("add-chain" if "no hardware counters" in result["stderr"] else "cycles")
    assert model["isa"] == isa_of(project, "clang-22 -O2 -march=native -c kernel.c")
    assert model["held_out"]["kernels"] == len(model["kernels"]) >= 4
    # By the prior, a scalar loop is slower than the one that LLVM vectorized.
    assert min(each["speedup"] for each in model["beliefs"] if (each["knob"], each["value"]) == ("vectorize.width", 1)) < 0.8

    timed = {cost["knob"] for cost in model["costs"] if "measured" in cost}
    listed = json.loads(project.run("truecost knobs --json").stdout)
    assert timed == {knob["name"] for knob in listed if knob["is_cost"]}

    page = open_report(project, "--last 1")
    [ratios] = [table["Ratio"] for table in page["tables"] if "Ratio" in table]
    [expected] = [table["Expected"] for table in page["tables"] if "Expected" in table]
    assert (len(ratios), len(expected)) == (len(model["costs"]), len(model["beliefs"]))

    [stored] = call(project.home, "GetModel", model={"march": "native"}).models
    assert (stored.version, stored.isa) == (result["job"], model["isa"])
    # On every CPU a division takes several additions, so an empty probe would show.
    [divide], [add] = (
        call(project.home, "GetCost", knob="cost.arithmetic", op=op, type="f64").answers
        for op in ("fdiv", "fadd")
    )
    assert divide.cost.measured > 2 * add.cost.measured and divide.cost.llvm_cost >= 1
    beliefs = call(project.home, "GetCost", knob="cost.shuffle").answers[0].beliefs
    assert {belief.knob for belief in beliefs} == {"cost.shuffle"}
    with pytest.raises(grpc.RpcError, match="no such cost"):
        call(project.home, "GetCost", op="teleport")
    with pytest.raises(grpc.RpcError, match="no such model"):
        call(project.home, "GetModel", model={"target": "another-cpu"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--march", "native; touch x"], "is no instruction set"),
        (["--march", "no-such-cpu"], "no-such-cpu"),
        (["--compiler", "gcc"], "is not clang 22"),
        (["--compiler", "./missing clang"], "missing clang"),
        (["--budget", "0.01s"], "raise --budget"),
    ],
)
def test_a_calibration_that_cannot_run_says_why(project, options, message):
    done = project.run(["truecost", "calibrate", *options], check=False)
    assert done.returncode == 1 and message in done.stderr
