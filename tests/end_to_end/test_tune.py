"""A job from the command line to the served plan."""

import json
import stat

import pytest
from browser import open_report
from programs import (BUILD, BY_SIZE, IS_TUNED, KERNEL, code_size, is_tuned, query, sized, tune,
                      write_program)  # fmt: skip


def test_a_confirmed_plan_is_stored_and_served_to_ordinary_builds(project):
    write_program(project)
    project.run(BUILD)
    bare_size, bare_output = code_size(project), project.run("./a").stdout
    sources = {path: (path.read_bytes(), path.stat().st_mtime) for path in project.folder.glob("*.c")}

    result = tune(project, run=sized(), options=BY_SIZE)
    tuned_size = code_size(project)
    assert result["accepted"] and result["metric"] == "score" and 1 <= result["trials"] <= 4
    assert result["speedup"] == pytest.approx(tuned_size / bare_size) and tuned_size > bare_size
    assert result["interval"][0] <= result["speedup"] <= result["interval"][1]
    assert "trials, and can detect a gain" in result["stderr"]
    assert project.run("./a").stdout == bare_output
    assert sources == {path: (path.read_bytes(), path.stat().st_mtime) for path in sources}
    assert query(project, "SELECT count(*) FROM runs WHERE phase = 'confirm'") == [
        (2 * result["pairs"],)
    ]
    [socket] = project.home.rglob("*.sock")
    assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700

    project.run("truecost stop")
    assert "kernel in kernel.c" in project.run("truecost report").stdout
    project.folder = project.folder.rename(project.folder.with_name("moved checkout"))
    project.write("kernel.c", "int unrelated(int x) { return x + 1; }\n" + KERNEL)
    project.run(BUILD)
    assert code_size(project) == tuned_size

    project.run("TRUECOST_DISABLE=1 " + BUILD)
    assert code_size(project) == bare_size
    project.write("kernel.c", KERNEL.replace("* 3", "* 5"))
    project.run(BUILD)
    assert not is_tuned(project)


def test_an_up_to_date_tree_under_a_makefile_with_no_dependency_files(project):
    write_program(project)
    project.run("make")
    bare_size = code_size(project)
    first = tune(project, "make", sized(), BY_SIZE)
    assert first["accepted"] and code_size(project) > bare_size
    project.run("make --question")

    # The tree now holds tuned code, and the baseline must still be the bare build.
    second = tune(project, "make", sized(), BY_SIZE)
    assert second["speedup"] >= first["speedup"] * 0.999
    assert second["speedup"] == pytest.approx(code_size(project) / bare_size)


def test_finding_nothing_is_a_success_and_leaves_the_bare_build(project):
    write_program(project)
    project.run("make")
    bare = (project.folder / "a").read_bytes()
    result = tune(project, "make", "./a && echo size 5", BY_SIZE)
    assert not result["accepted"] and result["trials"] > 0 and result["speedup"] == 1
    assert (project.folder / "a").read_bytes() == bare
    assert query(project, "SELECT * FROM overrides") == []


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_small_gain_must_survive_another_layout(project, everywhere):
    write_program(project)
    # The other layout pads with zeros, for which the listing has three dots.
    unpadded = r"! objdump -d -j .text a | grep -q '^\s*\.\.\.$'"
    lucky = "true" if everywhere else unpadded
    run = f"./a && ./a && ./a && ./a && if {lucky} && {IS_TUNED}; then echo size 104; else echo size 100; fi"
    result = tune(project, run=run, options=BY_SIZE, trials=1)
    assert result["accepted"] == everywhere == ("layout" not in result["verdict"])
    project.run(unpadded)


def test_time_is_labelled_as_what_it_is(project):
    write_program(project)
    result = tune(project, run="./a > /dev/null", options=["--min-gain", "90%"], trials=1)
    [(counted,)] = query(project, "SELECT count(cycles) FROM runs")
    assert result["metric"] == ("cycles" if counted else "cpu-time" if "ptrace" in result["stderr"] else "task-clock")
    assert "only the exit status is left to check" in result["stderr"]


@pytest.mark.parametrize(
    ("run", "options", "together"),
    [
        ("./a", [], True),
        ("./a", ["--one-at-a-time"], False),
        ("./a > out.txt && cat out.txt", [], False),
        ("./a", ["--check", "true"], False),
    ],
)
def test_candidates_run_at_once_only_where_that_is_safe(project, run, options, together):
    if project.run("unshare --user --map-root-user --mount true", check=False).returncode != 0:
        pytest.skip("this machine allows no user namespaces")
    write_program(project)
    result = tune(project, run=run, options=[*options, "--min-gain", "90%"], trials=2)
    assert result["trials"] > 0 and result["findings"] == []
    assert together == bool(query(project, "SELECT 1 FROM runs WHERE phase = 'screen'"))
    assert ("screened one at a time" in result["stderr"]) == (not together and "--one-at-a-time" not in options)


def test_a_plan_that_slows_one_of_several_runs_is_refused(project):
    write_program(project)
    opposite = sized() + " | awk '{ print $1, 10000 - $2 }'"
    options = [*BY_SIZE, "--run", opposite, "--weight", "50", "--weight", "1"]
    assert not tune(project, run=sized(), options=options)["accepted"]


def test_a_sweep_of_the_users_program_shows_a_decision_flip(project):
    write_program(project)
    command = ["truecost", "sweep", "loop-vectorize", "--json", "--build", BUILD, "--run", "./a"]
    result = json.loads(project.run([*command, "--max-trials", "10", "--rounds", "3"]).stdout)
    points = {point["setting"]: point for point in result["points"] if point["function"] == "kernel"}
    assert points[""]["fired"] and not points["vectorize.width=1"]["fired"]
    assert 0 < points[""]["predicted_cost"] < points["vectorize.width=1"]["predicted_cost"]
    assert all(0 < each["cost_low"] <= each["cost"] <= each["cost_high"] for each in points.values())
    assert not is_tuned(project)
    assert "vectorize.width=1" in project.run("truecost report").stdout
    assert {"Predicted against measured gain", "vectorize.width"} <= set(open_report(project)["charts"])
