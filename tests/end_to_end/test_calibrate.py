"""A real calibration on the smallest corpus. What it finds depends on the machine, so nothing here does."""

import json
import signal
import subprocess

import grpc
import pytest
from browser import open_report
from fake_daemon import call
from programs import query, wait_until

CALIBRATE = ["truecost", "calibrate", "--json", "--march", "native", "--budget", "25s"]


def calibrate(project):
    """On a slow machine it takes several budgets, each going on from the last."""
    for _ in range(20):
        done = project.run(CALIBRATE, check=False)
        if "the budget ended" not in done.stderr:
            break
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"stderr": done.stderr}


def interrupt_a_calibration(project):
    command = subprocess.Popen(
        [*CALIBRATE[:-1], "29s"], cwd=project.folder, env=project.env, stderr=subprocess.PIPE, text=True
    )
    for line in command.stderr:
        if "native, decisions" in line:
            break
    wait_until(lambda: query(project, "SELECT 1 FROM experiments"))
    command.send_signal(signal.SIGINT)
    command.communicate()
    assert command.returncode == 130


def test_a_calibration_resumes_and_its_evidence_can_be_queried(project):
    interrupt_a_calibration(project)
    with pytest.raises(grpc.RpcError, match="truecost calibrate"):
        call(project.home, "GetModel")
    project.run("truecost stop")

    result = calibrate(project)
    [model] = result["models"]
    assert 1 <= result["resumed_experiments"] < result["experiments"]
    assert query(project, "SELECT count(*) - count(DISTINCT digest), count(*) - count(closed_by) "
                          "FROM experiments") == [(0, 0)]  # fmt: skip
    assert result["accepted"] == model["accepted"] == bool(model["plan"]["overrides"])
    assert model["verdict"] in project.run("truecost report").stdout
    assert not any("other results" in each["verdict"] for each in model["proposals"])
    assert model["metric"] == ("add-chain" if "no hardware counters" in result["stderr"] else "cycles")

    timed = {cost["knob"] for cost in model["costs"] if "measured" in cost}
    listed = json.loads(project.run("truecost knobs --json").stdout)
    assert timed == {knob["name"] for knob in listed if knob["is_cost"]}
    assert {kernel["role"] for kernel in model["kernels"]} == {"fit", "check", "test"}
    assert model["held_out"]["loops"] >= 5

    page = open_report(project, "--last 1")
    assert len(page["charts"]) == 2 and len(page["tables"][0]["Ratio"]) == len(model["costs"])
    # LLVM's width is far from the best on some of these loops, on every CPU so far.
    assert "Worst mispredictions" in page["text"]
    project.run("truecost reproduce && reproducer/run.sh && ! cmp reproducer/code-*.s")

    [stored] = call(project.home, "GetModel", model={"march": "native"}).models
    assert (stored.version, stored.isa) == (result["job"], model["isa"])
    # On every CPU a division takes several additions, so an empty probe would show.
    [divide], [add] = (
        call(project.home, "GetCost", knob="cost.arithmetic", op=op, type="f64").answers
        for op in ("fdiv", "fadd")
    )
    assert divide.cost.measured > 2 * add.cost.measured and divide.cost.llvm_cost >= 1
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
        (["--budget", "0.01s"], "run the same command again"),
    ],
)
def test_a_calibration_that_cannot_run_says_why(project, options, message):
    done = project.run(["truecost", "calibrate", *options], check=False)
    assert done.returncode == 1 and message in done.stderr
