"""Runs the release's jobs in an empty folder, and keeps what they leave. `make-data` starts it."""

import json
import shutil
import sqlite3
import sys
import tomllib
from contextlib import closing
from pathlib import Path

from conftest import Project
from programs import sized, tune, tune_command, wait_until, when_tuned
from release_builds import DATA, SOURCES, built_code, compile_command

# A calibration would take ten minutes, and might find nothing.
MODEL = """
[[model]]
isa = "x86-64-v3:321e831b"
set = [
  { knob = "cost.memory", transform = "loop-vectorize", value = 150 },
  { knob = "vectorize.max-interleave", value = 2 },
]
"""


def by_size(source, symbol, goal, transform):
    """Arguments for `tune`. The score is the size of a function, which needs no clock."""
    return f"{compile_command(source)} -o a", sized(symbol=symbol), [goal, r"size (\d+)", "--transform", transform]


def serve(project, *job):
    result = tune(project, *by_size(*job), trials=6)
    assert result["accepted"], result


def make_plans(project):
    serve(project, "loops.c", "scale", "--maximize", "loop-vectorize")
    serve(project, "template.cpp", "_Z3addIiEvPT_PKS0_i", "--maximize", "loop-vectorize")
    serve(project, "branches.c", "tally", "--maximize", "codegen")
    serve(project, "loops.c", "scale", "--minimize", "loop-vectorize")
    project.run("truecost rollback")
    pins = project.run("truecost export -").stdout.partition("[[")[0]
    project.write("model.plan", pins + MODEL)
    project.run("truecost import model.plan")


def interrupt_a_job(project):
    project.run("truecost stop")
    daemon = project.start(["truecostd"])
    wait_until(lambda: any(project.home.glob("socket/*")))
    build, run, options = by_size("loops.c", "scale", "--minimize", "loop-vectorize")
    client = project.start(tune_command(build, run + when_tuned("touch waiting; sleep 600"), options))
    wait_until((project.folder / "waiting").exists)
    daemon.kill()
    daemon.wait()
    client.wait()


def require_that_each_entry_counts(project, plan, code):
    """Or the test would pass where one is lost."""
    pins, *entries = plan.split("\n[[")
    for left_out in entries:
        project.write("fewer.plan", "\n[[".join([pins, *(entry for entry in entries if entry != left_out)]))
        assert built_code(project, "TRUECOST_PLAN=fewer.plan") != code, left_out


def make_data(project):
    shutil.copytree(SOURCES, project.folder, dirs_exist_ok=True)
    make_plans(project)
    plan = project.run("truecost export --all -").stdout
    tables = tomllib.loads(plan)
    assert tables["model"] and tables["file"] and {"file" in each for each in tables["function"]} == {True, False}
    project.write("truecost.plan", plan)
    code = {"store": built_code(project), "plan file": built_code(project, "TRUECOST_PLAN=truecost.plan")}
    require_that_each_entry_counts(project, plan, code["plan file"])
    interrupt_a_job(project)

    # No daemon has seen the store since the kill, so the last job still stands as running.
    with closing(sqlite3.connect(project.home / "truecost.db")) as store:
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copyfile(project.home / "truecost.db", DATA / "truecost.db")
    (DATA / "truecost.plan").write_text(plan)
    (DATA / "code.json").write_text(json.dumps(code, indent=2) + "\n")


if __name__ == "__main__":
    released = Project(Path(sys.argv[1]))
    try:
        make_data(released)
    finally:
        released.run("truecost stop", check=False)
