"""How a job's events and result are shown."""

import json
import re

TUNE = "truecost tune --build make --run ./a"

ACCEPTED = {
    "accepted": True,
    "speedup": {"value": 1.25, "low": 1.2, "high": 1.3, "pairs": 12},
    "metric": "task-clock",
    "trials": 30,
    "baseline_cost": 0.5,
    "foreign_code": [{"file": "libc.so.6", "share": 0.07}],
    "fp_withheld_share": 0.4,
    "fp_freeable_share": 0.4,
    "functions": [{"name": "blend(int)", "symbol": "_Z5blendi", "unit": "a.cpp", "share": 0.9}],
    "plan": {"format_version": 1, "overrides": [{"function": "_Z5blendi", "knob": "vectorize.width", "value": 16}]},
    "findings": [{"outcome": "differs", "detail": "in line \033[2J1\nmore"}],
}

SWEEP = {
    "transform": "slp",
    "metric": "task-clock",
    "points": [
        {"function": "f", "fired": True, "predicted_cost": -3, "cost": 0.002},
        {"function": "f", "setting": "slp.enable=0", "changed": True, "speedup": {"value": 0.5}},
        {"function": "f", "setting": "slp.threshold=4"},
    ],
}


def finished(**fields):
    return {"finished": {"id": 7, "state": "JOB_STATE_DONE", **fields}}


def test_json_is_alone_on_standard_output(project, daemon):
    progress = {"phase": "search", "budget_seconds": 90, "trials": 3, "best_speedup": 1.5}
    daemon.events = [{"progress": progress}, {"warning": "mind this"}, finished(tune=ACCEPTED)]
    done = project.run(f"{TUNE} --json")
    expected = {
        "job": 7,
        "accepted": True,
        "speedup": 1.25,
        "interval": [1.2, 1.3],
        "metric": "task-clock",
        "trials": 30,
    }
    result = json.loads(done.stdout)
    assert {key: result[key] for key in expected} == expected
    assert "3 trials, best so far 1.50x\nwarning: mind this\n" in done.stderr
    assert "\r" not in done.stderr


def test_finding_nothing_is_a_success_with_the_same_keys(project, daemon):
    nothing = json.loads(project.run(f"{TUNE} --json").stdout)
    assert nothing["accepted"] is False
    daemon.events = [finished(tune=ACCEPTED)]
    assert nothing.keys() == json.loads(project.run(f"{TUNE} --json").stdout).keys()


def test_text_gives_before_and_after_and_what_was_left_untuned(project, daemon):
    daemon.events = [finished(tune=ACCEPTED)]
    text = project.run(TUNE).stdout
    assert text.startswith("Accepted: 500 ms before, 400 ms after (CPU time of a run).\nThat is 1.25x as fast (1.20x to 1.30x")
    assert re.search(r"7.0% +libc.so.6 +not compiled", text) and re.search("40.0% +floating point .*-ffp-contract=off", text)
    assert "differs: in line \\x1b[2J1\n" in text


def test_a_score_is_given_in_its_own_unit(project, daemon):
    scored = ACCEPTED | {"metric": "score", "baseline_cost": 1 / 400}
    daemon.events = [finished(tune=scored, workload={"maximize": "([0-9.]+) MB/s"})]
    assert "400 MB/s before, 500 MB/s after" in project.run(TUNE).stdout


def test_no_gain_is_told_with_what_was_tried_and_what_is_next_in_100_columns(project, daemon):
    tried = [{"kind": "unrolling " * 12, "settings": 7}]
    functions = [{"name": "f<" + "std::string, " * 20 + ">", "unit": "a.cpp", "share": 0.9}]
    daemon.events = [finished(tune={"verdict": "none won", "tried": tried, "functions": functions, "next_step": "Wait."})]
    text = project.run(f"unset COLUMNS; {TUNE}").stdout
    assert "(7 settings)" in text and "Next: Wait." in text and 90 < max(map(len, text.splitlines())) <= 100


def test_a_sweep_shows_each_setting_in_the_unit_of_its_metric(project, daemon):
    daemon.events = [finished(sweep=SWEEP)]
    text = project.run("truecost sweep slp").stdout
    assert "Milliseconds" in text and "cycles" not in text
    own, changed, same = text.splitlines()[-3:]
    assert own.split()[2:5] == ["yes", "-3", "2.00"]
    assert "0.50x" in changed and "same code" in same
    points = json.loads(project.run("truecost sweep slp --json").stdout)["points"]
    assert [point["predicted_cost"] for point in points] == [-3, None, None]


def test_a_failed_job_prints_its_error_and_no_result(project, daemon):
    daemon.events = [finished(state="JOB_STATE_FAILED", error="the build failed")]
    done = project.run(f"{TUNE} --json", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "truecost: the build failed\n")


def test_a_stream_that_ends_early_is_a_failure(project, daemon):
    daemon.events = [{"note": "started"}]
    done = project.run(TUNE, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "truecostd" in done.stderr


def test_looking_starts_no_daemon(project):
    assert "not running" in project.run("truecost status").stdout
    assert "No jobs yet" in project.run("truecost jobs").stdout
    assert "not running" in project.run("truecost stop").stdout
    assert not list(project.home.rglob("*.sock"))
