"""The daemon dies at any moment of a job."""

import json
import random
import time

from fake_daemon import call
from long_checks import IS_LONG_RUN
from programs import (BY_SIZE, HANG, code_size, is_running, is_tuned, kill_daemon, query, sized, state_of,
                      stored_jobs, tune_command, wait_until, when_tuned, write_program)  # fmt: skip

NOTE = "echo $$ >> shells; "


def finished_work(project):
    tables = ["id, plan FROM trials", "id, cost FROM runs", "job, knob FROM overrides", "job, setting FROM attempts"]
    return {(table, row) for table in tables for row in query(project, f"SELECT {table}")}


def kill_after(project, client, commands, delay):
    """Or at the job's end, if that comes first."""
    shells = project.write("shells", "")
    wait_until(shells.read_text)
    pid = call(project.home, "GetStatus").pid
    wait_until(lambda: len(shells.read_text().split()) >= commands or client.poll() is not None)
    time.sleep(delay)
    before = finished_work(project)
    kill_daemon(project, pid)
    client.communicate()
    wait_until(lambda: not any(map(is_running, shells.read_text().split())))
    assert query(project, "PRAGMA integrity_check") == [("ok",)]
    assert finished_work(project) >= before


def test_random_kills_lose_nothing_and_break_no_build(project):
    write_program(project)
    project.write("Makefile", "CC = truecost-cc clang-22\nCFLAGS = -O3 -fwrapv\na: main.o kernel.o\n\tclang-22 $^ -o a\n")
    project.run("make")
    bare = code_size(project)
    chance = random.Random(1)
    start = tune_command(NOTE + "make", NOTE + sized(), [*BY_SIZE, "--min-gain", "5%"], trials=2)
    start[start.index("3m")] = "20s"
    command = start
    for _ in range(50 if IS_LONG_RUN else 8):
        kill_after(project, project.start(command), int(50 ** chance.random()), chance.uniform(0, 0.03))

        served = stored_jobs(project, "jobs WHERE id IN (SELECT job FROM overrides)")
        assert all(job.tune.accepted for job in served)
        # On a busy machine a new daemon may not answer in time, and the wrapper says so.
        fell_back = "warning" in project.run("make && ./a").stderr
        assert is_tuned(project) == (code_size(project) > bare) <= bool(served)
        assert is_tuned(project) == bool(served) or fell_back
        if fell_back:
            project.run("rm -f *.o $TRUECOST_HOME/outage")
        [(job,)] = query(project, "SELECT max(id) FROM jobs")
        if state_of(project, job) == "running":
            project.run("truecost watch 9999", check=False)
        assert state_of(project, job) in ("interrupted", "done")
        command = start if state_of(project, job) == "done" else ["truecost", "resume", str(job), "--budget", "20s"]
    project.run([word.replace("20s", "3m") for word in command])
    assert is_tuned(project)


def test_a_trial_that_was_left_in_the_tree_is_never_up_to_date(project):
    write_program(project)
    sleepers = project.write("sleepers", "")
    with project.start(tune_command("make", "./a" + when_tuned(HANG))) as client:
        wait_until(sleepers.read_text)
        listed = (project.home / "trial-outputs").read_bytes()
        assert "Job 1, running" in project.run("truecost report").stdout
        kill_daemon(project)
        assert "truecost resume 1" in client.communicate()[1]
    assert not any(map(is_running, sleepers.read_text().split()))
    assert "interrupted" in project.run("truecost jobs").stdout
    assert "Job 1, interrupted" in project.run("truecost report").stdout
    assert is_tuned(project)
    project.run("make")
    assert not is_tuned(project)

    # After a power cut only the list is left, and the next daemon sees to it.
    project.run("truecost stop; make -q")
    (project.home / "trial-outputs").write_bytes(listed)
    project.run("truecost prune --days 1; ! make -q")


def measured_plans(project):
    return query(project, "SELECT plan FROM trials WHERE outcome = 'measured' ORDER BY id")


def stall_in_run(project, command, number):
    """Kills the daemon in the run that follows so many runs of candidates."""
    project.write("stall", f"echo >> count; [ $(wc -l < count) != {number + 1} ] || {{ {HANG}; }}")
    sleepers = project.write("sleepers", "")
    with project.start(command) as client:
        wait_until(sleepers.read_text)
        kill_daemon(project)
        client.communicate()


def test_a_resumed_tuning_keeps_its_lead_and_repeats_no_other_trial(project):
    write_program(project)
    stall_in_run(project, tune_command("make", sized() + when_tuned(". ./stall"), BY_SIZE, trials=6), 5)
    before = measured_plans(project)
    result = json.loads(project.run("truecost resume 1 --json").stdout)
    assert result["accepted"] and result["job"] == 1 and len(before) <= result["trials"] <= 6
    assert result["builds"] >= result["trials"]
    assert len(before) >= 4 and len(set(before) & set(measured_plans(project)[len(before) :])) <= 1
    assert query(project, "SELECT count(*) FROM specs UNION SELECT count(*) FROM checkpoints") == [(0,)]
    assert "has its result already" in project.run("truecost resume 1", check=False).stderr


def test_a_resumed_sweep_makes_only_the_runs_that_it_lacks(project):
    write_program(project)
    sweep = ["truecost", "sweep", "loop-vectorize", "--build", "make", "--run", "./a" + when_tuned(". ./stall")]
    stall_in_run(project, [*sweep, "--max-trials", "1", "--rounds", "5"], 3)
    points = json.loads(project.run("truecost resume 1 --json").stdout)["points"]
    assert [point["pairs"] for point in points if point["changed"]] == [5]
    assert len((project.folder / "count").read_text()) == 5 + 1
