"""Jobs queue, and outlive their clients and a full disk."""

import json
import os
import signal
import subprocess

import pytest
from fake_daemon import call
from programs import (UNPATCHED, BUILD, BY_SIZE, WAIT, is_tuned, query, sized, state_of, tune, tune_command, wait_until,
                      when_tuned, write_program)  # fmt: skip


def test_jobs_queue_and_outlive_their_clients(project):
    write_program(project)
    with project.start(tune_command(f"{WAIT}; {BUILD}", sized(), BY_SIZE, trials=2)) as vanishing:
        wait_until((project.folder / "waiting").exists)
        vanishing.kill()
    second = tune_command("touch second; " + BUILD, sized(), [*BY_SIZE, "--detach"], trials=1)
    assert json.loads(project.run(second).stdout) == {"job": 2}
    with project.start(["truecost", "watch", "2"]) as watcher:
        assert "waiting for job 1" in watcher.stderr.readline()
        watcher.send_signal(signal.SIGINT)
    assert [state_of(project, job) for job in (1, 2)] == ["running", "queued"]
    assert "has not ended" in project.run("truecost resume 1", check=False).stderr
    assert "not finished" in project.run("truecost prune --days 0", check=False).stderr
    project.run("truecost cancel 2 && truecost backup ../during.db")
    assert not (project.folder / "second").exists()
    project.write("go", "")

    result = json.loads(project.run("truecost watch 1 --json").stdout)
    assert result["accepted"] and is_tuned(project)
    project.run("cd / && truecost resume 2")
    assert (project.folder / "second").exists()
    assert "Job 1, running" in project.run("truecost report --db ../during.db").stdout
    assert "no job 9" in project.run("truecost watch 9", check=False).stderr


def test_a_backup_restores_what_pruning_removed(project):
    write_program(project)
    tune(project, run=sized(), options=BY_SIZE, trials=2)
    samples = query(project, "SELECT count(*) FROM runs")
    report = project.run("truecost report --format json").stdout
    assert "Removed 0 samples" in project.run("truecost backup 'file:a?.db' && truecost prune --days 1").stdout
    assert "exists" in project.run("truecost backup main.c", check=False).stderr

    assert f"Removed {samples[0][0]} samples" in project.run("truecost prune --days 0").stdout
    assert project.run("truecost report --format json").stdout == report
    assert "pruned" in project.run("truecost reproduce", check=False).stderr
    project.run(BUILD)
    assert is_tuned(project)

    project.run("truecost rollback && truecost stop && rm $TRUECOST_HOME/truecost.db*")
    project.run("cp 'file:a?.db' $TRUECOST_HOME/truecost.db && " + BUILD)
    assert is_tuned(project) and query(project, "SELECT count(*) FROM runs") == samples


def test_a_second_daemon_leaves_the_store_to_the_first(project):
    project.write("empty.toml", "")
    project.run("truecost prune --days 1")
    first = call(project.home, "GetStatus").pid
    refused = project.run("truecostd --config empty.toml", check=False)
    assert refused.returncode == 1 and "another daemon serves" in refused.stderr
    project.run("truecostd")
    assert call(project.home, "GetStatus").pid == first


@pytest.fixture
def small_disk(project):
    project.home.mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "small", project.home], check=False)
    if mount.returncode != 0:
        pytest.skip("this user may not mount a small file system")
    yield
    project.run("truecost stop", check=False)
    subprocess.run(["umount", "--lazy", project.home], check=True)


def test_a_full_disk_fails_no_build_and_blames_no_candidate(project, small_disk):
    write_program(project)
    assert tune(project, run=sized(), options=BY_SIZE, trials=2)["accepted"]
    fill = "{ [ -e filled ] || cat /dev/zero > $TRUECOST_HOME/filler; touch filled; } 2> /dev/null"
    failed = project.run(tune_command(UNPATCHED + BUILD + when_tuned(fill), sized(), BY_SIZE, trials=2), check=False)
    assert failed.returncode == 1 and "is full; make room, and run `truecost resume 2`" in failed.stderr

    project.run("cat /dev/zero > $TRUECOST_HOME/more-filler; rm -f a", check=False)
    project.run(f"{BUILD} && ./a")
    assert is_tuned(project)
    os.kill(call(project.home, "GetStatus").pid, signal.SIGKILL)
    project.run(f"rm a && {BUILD} && ./a")

    result = json.loads(project.run("rm $TRUECOST_HOME/*filler; truecost resume 2 --json").stdout)
    assert result["accepted"] and not result["findings"]
    assert query(project, "PRAGMA integrity_check") == [("ok",)]
