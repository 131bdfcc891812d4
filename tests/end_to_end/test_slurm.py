"""Jobs that measure on Slurm's nodes."""

import json
import os
import platform
import re

import pytest
from cluster import Cluster
from long_checks import long, only_always
from programs import (BUILD, BY_SIZE, HANG, is_running, is_tuned, kill_daemon, query, sized, state_of, tune,
                      tune_command, wait_until, when_tuned, write_program)  # fmt: skip


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if os.geteuid() != 0:
        pytest.skip("only root can start slurmd")
    made = Cluster(tmp_path_factory.mktemp("slurm"))
    try:
        if not made.is_possible:
            pytest.skip("no network namespace can be made here")
        made.start()
        yield made
    finally:
        made.stop()


@pytest.fixture
def cluster(slurm, project):
    write_program(project)
    slurm.wait_until_idle()
    slurm.connect(project)
    return slurm


def hosts_in(project, phases):
    return {host for (host,) in query(project, f"SELECT host FROM runs WHERE phase IN {phases}")}


def test_a_tuning_searches_on_several_nodes_and_confirms_on_one(project, cluster):
    earlier = cluster.jobs("all")
    result = tune(project, run=sized(), options=[*BY_SIZE, "--constraint", "fast", "--nodes", "2"])
    assert result["accepted"] and is_tuned(project)
    assert set(result["machine"]["hosts"]) == hosts_in(project, "('search')") == {"one", "two"}
    assert len(hosts_in(project, "('confirm')")) == 1
    cluster.wait_until_idle()
    assert len(cluster.jobs("completed").keys() - earlier) == 2


@long
def test_a_sweep_has_the_baseline_beside_each_candidate(project, cluster):
    project.run(f"truecost sweep loop-vectorize --build '{BUILD}' --run ./a --max-trials 12 --rounds 2 --nodes 2")
    runs = query(project, "SELECT host, outcome = 'baseline' FROM runs JOIN trials ON trials.id = trial "
                          "WHERE phase != 'baseline' ORDER BY runs.id")  # fmt: skip
    assert {host for host, _ in runs} == {"one", "two"}
    assert all(is_baseline or host == before for (before, _), (host, is_baseline) in zip(runs, runs[1:]))


@long
def test_a_calibration_times_its_kernels_on_the_chosen_node(project, cluster):
    command = "truecost calibrate --march generic --budget 29s --constraint second --detach"
    with project.start(["truecost", "watch", project.run(command).stdout.strip()]) as watcher:
        assert any("generic, decisions" in line for line in watcher.stderr)
        assert list(cluster.jobs().values()) == ["two"]
        wait_until(lambda: query(project, "SELECT 1 FROM decisions WHERE error > 0"))
        project.run("truecost cancel 1")
    wait_until(lambda: not cluster.jobs())


@pytest.mark.parametrize("fault", only_always(["node"], ["node", "scancel"]))
def test_a_slurm_job_that_is_lost_is_retried_and_measures_nothing(project, cluster, fault):
    sleepers = project.write("sleepers", "")
    # Its size alone would pass for a score.
    run = sized() + when_tuned(f"[ -s sleepers ] || {{ {HANG}; }}") + " && sleep 0.2"
    # The first run sets the time limit, which must outlast Slurm's notice of the loss.
    run += " && { [ -e warm ] || { touch warm; sleep 2; }; }"
    with project.start(tune_command(BUILD, run, [*BY_SIZE, "--slurm"], trials=2)) as client:
        wait_until(sleepers.read_text)
        [(job, node)] = cluster.jobs().items()
        if fault == "node":
            cluster.run("scontrol", "update", f"nodename={node}", "state=down", "reason=test")
        else:
            cluster.run("scancel", job)
        output, errors = client.communicate()
    cluster.run("scontrol", "update", f"nodename={node}", "state=resume")
    result = json.loads(output)
    assert f"the Slurm job on {node} ended" in errors and "Trying again" in errors
    assert result["accepted"] and not result["findings"]
    assert fault != "node" or hosts_in(project, "('confirm')") == {"one", "two"} - {node}
    wait_until(lambda: not any(map(is_running, sleepers.read_text().split())))


@long
def test_a_killed_daemon_frees_its_node_and_the_job_resumes(project, cluster):
    sleepers = project.write("sleepers", "")
    run = sized() + when_tuned(f"[ -s sleepers ] || {{ {HANG}; }}")
    with project.start(tune_command(BUILD, run, [*BY_SIZE, "--slurm"], trials=2)) as client:
        wait_until(sleepers.read_text)
        assert cluster.jobs()
        kill_daemon(project)
        client.communicate()
    wait_until(lambda: not cluster.jobs() and not any(map(is_running, sleepers.read_text().split())))
    assert json.loads(project.run("truecost resume 1 --json").stdout)["accepted"]
    assert hosts_in(project, "('confirm')") in ({"one"}, {"two"})


@long
def test_a_job_that_keeps_losing_its_node_is_reported(project, cluster):
    run = f"./a; {' '.join(cluster.inside)} scancel --name truecost; sleep 60"
    failed = project.run(tune_command(BUILD, run, ["--slurm"]), check=False)
    assert "the last of 4 tries" in failed.stderr and state_of(project) == "failed"
    assert query(project, "SELECT * FROM runs") == []


def test_a_job_first_checks_that_it_has_a_node_that_sees_its_files(project, cluster):
    job = "truecost tune --build 'touch built' --run ./a --partition"
    assert "invalid partition" in project.run(f"{job} 'none; true'", check=False).stderr
    blind = project.run(f"cd {cluster.hidden} && {job} apart", check=False)
    assert f"blind does not see {cluster.hidden}" in blind.stderr
    assert os.listdir(cluster.hidden) == []


def test_a_node_tells_what_the_run_did_to_its_files(project, cluster):
    project.write("input", "b\na\n")
    failed = project.run(tune_command(BUILD, "./a && sort input -o input", ["--slurm"]), check=False)
    assert f"changed {project.folder}/input, which it had read" in failed.stderr


@long
def test_a_lesser_grant_is_told_and_labels_do_not_reach_the_nodes_stream(project, cluster):
    project.env |= {"SLURM_LABELIO": "1"}
    salloc = project.folder / "../bin/salloc"
    salloc.write_text(salloc.read_text().replace("exec ", 'for word; do shift; case $word in --time-min*) word=--time-min=1;; esac; set -- "$@" "$word"; done; exec '))
    result = tune(project, run=sized(), options=[*BY_SIZE, "--partition", "crowded"], trials=1, budget="10m")
    assert re.search("for only [12] min", result["stderr"]) and "OverSubscribe=FORCE" in result["stderr"], result["stderr"]


def test_what_slurm_prints_is_shown_and_not_kept(project, cluster):
    cluster.connect(project, "--partition=$(echo nowhere-private)")
    failed = project.run(tune_command(BUILD, "./a", ["--slurm"]), check=False)
    assert "nowhere-private" in failed.stderr
    assert not any(b"nowhere-private" in path.read_bytes() for path in project.home.glob("truecost*"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names a CPU of x86-64")
@long
def test_native_means_the_nodes_cpu(project, cluster):
    """No second kind of CPU is at hand, so the node's greeting is rewritten."""
    cluster.connect(project, """| sed -u '1s/"target":"[^"]*"/"target":"x86_64-core2"/'""")
    project.write("kernel.c", "#ifndef __core2\n#warning for the builder\n#endif\n" + (project.folder / "kernel.c").read_text())
    build = BUILD + " -march=native"
    result = tune(project, build + " -Werror", sized(), [*BY_SIZE, "--slurm"], trials=2)
    assert result["accepted"] and result["target"] == "x86_64-core2"
    assert "for the builder" in project.run(build).stderr and not is_tuned(project)
    project.run(f"TRUECOST_TARGET=x86_64-core2 {build} -Werror")
    assert is_tuned(project)
