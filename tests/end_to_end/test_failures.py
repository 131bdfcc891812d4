"""Candidates that go wrong, bad input, and jobs that are stopped."""

import os
import signal
import subprocess

import pytest
from programs import (BUILD, BY_SIZE, HANG, UNPATCHED, is_running, is_tuned, query, sized, stored_jobs, tune,
                      tune_command, wait_until, when_tuned, write_program)  # fmt: skip


@pytest.mark.parametrize(
    ("outcome", "in_build", "in_run"),
    [
        ("crashed", "", when_tuned("kill -SEGV $$")),
        ("hung", "", when_tuned(HANG)),
        ("differs", "", when_tuned("echo wrong")),
        ("build-failed", when_tuned("false"), ""),
        ("build-stalled", when_tuned(HANG), ""),
    ],
    ids=lambda value: value if " " not in value else "",
)
def test_a_candidate_that_goes_wrong_is_recorded_and_passed_over(project, outcome, in_build, in_run):
    write_program(project)
    sleepers = project.write("sleepers", "")
    command = tune_command((UNPATCHED if in_build else "") + BUILD + in_build, sized() + in_run, BY_SIZE, trials=1)
    command[command.index("3m")] = "20s"
    report = project.run(command).stdout
    assert '"accepted": false' in report and f'"outcome": "{outcome}"' in report
    assert query(project, f"SELECT 1 FROM trials WHERE outcome = '{outcome}' AND plan LIKE '%knob%'")
    assert not is_tuned(project)
    assert not any(is_running(pid) for pid in sleepers.read_text().split())


def test_a_check_run_on_another_input_can_refuse_a_winner(project):
    write_program(project)
    result = tune(project, run=sized(), options=[*BY_SIZE, "--check-run", "true" + when_tuned("echo x")])
    assert not result["accepted"] and result["findings"][0]["outcome"] == "differs"


@pytest.mark.parametrize(
    ("build", "run", "options", "message"),
    [
        (BUILD + " missing.c", "./a", [], "no such file or directory: 'missing.c'"),
        (BUILD, "./a; exit 3", [], "3"),
        ("clang-22 -O3 main.c kernel.c -o a", "./a", [], "make CC='truecost-cc clang-22'"),
        (BUILD, "sleep 0.1", [], "executes none of the code"),
        ("truecost-cc clang-22 -O3 empty.c -o a", "./a", [], "too short to time"),
        (BUILD, "./a; date +'took %N ns'", [], "--mask"),
        (BUILD, "./a", ["--maximize", r"rate (\d+)"], r"rate (\d+)"),
        (BUILD, "./a", ["--mask", "(unclosed"], "(unclosed"),
        (BUILD, "./a", ["--compare", "never.txt"], "never.txt"),
        (BUILD.replace("-o a", "-o b") + " && cp -n b a", sized(), BY_SIZE, "does not hold it"),
    ],
    ids=range(10),
)
def test_bad_input_gets_a_message_and_stores_no_result(project, build, run, options, message):
    write_program(project)
    project.write("empty.c", "int main(void) { return 0; }")
    done = project.run(tune_command(build, run, options), check=False)
    assert done.returncode != 0 and done.stdout == ""
    assert message in done.stderr
    assert query(project, "SELECT * FROM overrides") == []
    assert not any(job.HasField("tune") for job in stored_jobs(project))


@pytest.mark.parametrize("stop", ["interrupt", "truecost stop", "truecost cancel 1"])
def test_a_job_that_is_stopped_in_a_trial_leaves_the_bare_build(project, stop):
    write_program(project)
    project.run("make")
    bare = (project.folder / "a").read_bytes()
    sleepers = project.write("sleepers", "")
    command = tune_command("make", "./a" + when_tuned(HANG))
    with subprocess.Popen(command, cwd=project.folder, env=project.env) as job:
        wait_until(sleepers.read_text)
        if stop == "interrupt":
            os.kill(job.pid, signal.SIGINT)
        else:
            project.run(stop)
        assert job.wait() != 0
    assert (project.folder / "a").read_bytes() == bare
    assert not any(is_running(pid) for pid in sleepers.read_text().split())
    assert "cancelled" in project.run("truecost jobs").stdout
