"""Measuring on other machines than this one, with a stand-in for them. It says nothing of real counters."""

import json
import os
import signal
from pathlib import Path

import pytest
from long_checks import long
from programs import BUILD, IS_TUNED, query, tune, tune_command, wait_until, write_program

ONE_TRANSFORM = ["--transform", "loop-vectorize"]
NO_WINNER = [*ONE_TRANSFORM, "--min-gain", "90%"]
# Any candidate does a third of the work.
LESS_WHEN_TUNED = f"./a && if ! {IS_TUNED}; then ./a > /dev/null && ./a > /dev/null; fi"

# It maps its own code until any ring is full.
FLOOD = """
#include <fcntl.h>
#include <sys/mman.h>
int main(int argc, char **argv) {
  int file = open(argv[0], O_RDONLY);
  for (int i = 0; i < 9999; i++) munmap(mmap(0, 1, PROT_EXEC, MAP_PRIVATE, file, 0), 1);
}
"""


@pytest.fixture
def machine(project):
    project.run(f"clang-22 -shared -fPIC {Path(__file__).with_name('counters_stand_in.c')} -o stand-in.so")
    project.env |= {"LD_PRELOAD": str(project.folder / "stand-in.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    project.env["STAND_IN_HELD"] = str(project.folder / "held")
    write_program(project)
    return project


def has_user_namespaces(project):
    return project.run("unshare --user --map-root-user --mount true", check=False).returncode == 0


def was_screened_at_once(project):
    return bool(query(project, "SELECT 1 FROM runs WHERE phase = 'screen'"))


def test_a_job_goes_by_cycles_where_they_are_counted(machine):
    result = tune(machine, run=LESS_WHEN_TUNED, options=ONE_TRANSFORM, trials=1)
    assert result["metric"] == "cycles" and result["accepted"], result["verdict"]
    assert query(machine, "SELECT DISTINCT metric, cost = cycles, instructions > 0 FROM runs") == [("cycles", 1, 1)]
    assert "CPU cycles of a run" in machine.run("truecost report").stdout


def test_a_plan_that_saves_cycles_but_costs_time_is_refused(machine):
    run = f"./a && if {IS_TUNED}; then sleep 0.12; else ./a > /dev/null; fi"
    result = tune(machine, run=run, options=[*ONE_TRANSFORM, "--one-at-a-time"], trials=1)
    assert not result["accepted"] and "of the cycles, but takes" in result["verdict"]


def test_a_job_that_loses_its_counters_goes_on_by_the_clock(machine):
    # They are taken as soon as a candidate has run.
    run = f"{LESS_WHEN_TUNED} && if {IS_TUNED}; then : > held; fi"
    result = tune(machine, run=run, options=[*ONE_TRANSFORM, "--one-at-a-time"], trials=1)
    assert result["metric"] == "task-clock" and result["accepted"] and result["baseline_cost"] < 60
    assert "from here on runs are measured by task-clock" in result["stderr"]
    runs = query(machine, "SELECT DISTINCT metric, cycles IS NULL FROM runs ORDER BY metric")
    assert runs == [("cycles", 0), ("task-clock", 1)]
    assert "the NMI watchdog" in result["stderr"]


@long
def test_a_sweep_that_loses_its_counters_mixes_no_cycles_into_its_times(machine):
    # They are taken after the first round.
    run = f"./a && if {IS_TUNED}; then mkdir 1 || mkdir 2 || : > held; fi 2> /dev/null"
    command = ["truecost", "sweep", "loop-vectorize", "--json", "--build", BUILD, "--run", run, "--one-at-a-time"]
    result = json.loads(machine.run([*command, "--max-trials", "2", "--rounds", "3"]).stdout)
    assert result["metric"] == "task-clock" and result["points"]
    assert all(0 < point["cost"] < 1 for point in result["points"])


@long
def test_a_calibration_that_loses_its_counter_goes_on_by_the_clock(machine):
    machine.env["STAND_IN_NO_PINNING"] = "1"
    job = machine.start(["truecost", "calibrate", "--march", "native", "--budget", "29s"])
    assert any("starting over by the clock" in line for line in job.stderr)
    wait_until(lambda: job.poll() is not None or query(machine, "SELECT 1 FROM decisions"))
    job.send_signal(signal.SIGINT)
    assert "costs are clock times" in job.stderr.read() and job.wait() == 130


def test_a_run_that_moves_between_kinds_of_core_is_counted_and_sampled_on_both(machine):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2 or not has_user_namespaces(machine):
        pytest.skip("this takes two CPUs and user namespaces")
    for cpu in cpus:
        machine.write(f"pmus/kind{cpu}/cpus", f"{cpu}\n")
        machine.write(f"pmus/kind{cpu}/type", f"{100 + cpu}\n")
    hybrid = ["taskset", "-c", f"{cpus[0]},{cpus[1]}", "unshare", "--user", "--map-root-user", "--mount",
              "sh", "-c", 'mount --bind pmus /sys/bus/event_source/devices && exec "$@"', "sh"]  # fmt: skip
    run = f"taskset -c {cpus[0]} ./a && taskset -c {cpus[1]} ./a"
    result = json.loads(machine.run([*hybrid, *tune_command(run=run, options=NO_WINNER, trials=1)]).stdout)
    assert result["metric"] == "cycles" and result["trials"] == 1
    # The stand-in's cycle is a nanosecond.
    assert not query(machine, "SELECT 1 FROM runs WHERE cycles < 0.9e9 * task_clock_seconds")
    assert was_screened_at_once(machine)


def test_a_run_whose_records_were_lost_is_taken_again(machine):
    machine.write("flood.c", FLOOD)
    machine.run("clang-22 flood.c -o ../flood")
    daemon = "$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)"
    # In the third run, since the first is traced and so cannot go on while the daemon stands still.
    flood = f"d={daemon}; kill -STOP $d; ../flood; ./a; kill -CONT $d"
    run = f"if mkdir 1 || mkdir 2 || ! mkdir 3; then ./a; else {flood}; fi 2> /dev/null"
    result = tune(machine, run=run, options=NO_WINNER, trials=1)
    assert result["trials"] == 1 and "the kernel dropped records" in result["stderr"]
    assert not query(machine, "SELECT 1 FROM runs WHERE samples = 0 AND phase != 'confirm'")


def test_a_job_on_stock_ubuntu_works_and_says_what_it_lacks(machine):
    machine.env |= {"STAND_IN_PARANOID": "1", "STAND_IN_NO_NAMESPACES": "1"}
    result = tune(machine, run=LESS_WHEN_TUNED, options=ONE_TRANSFORM, trials=1)
    assert result["metric"] == "cpu-time" and result["accepted"], result["verdict"]
    assert result["functions"][0]["name"] == "kernel" and not was_screened_at_once(machine)
    assert query(machine, "SELECT DISTINCT metric, cycles FROM runs") == [("cpu-time", None)]
    for text in (result["stderr"], machine.run("truecost doctor clang-22").stdout):
        assert "measured by cpu-time" in text and "perf_event_paranoid=2" in text
        assert "one at a time" in text and "cannot make a user namespace" in text
