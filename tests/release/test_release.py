"""A store and a plan file that release 0.1.0 wrote still work. `release_jobs.py` tells what they hold."""

import json
import platform
import re
import shutil
import subprocess
import tomllib

import pytest
from release_builds import DATA, SOURCES, built_code

PLAN = tomllib.loads((DATA / "truecost.plan").read_text())
CODE = json.loads((DATA / "code.json").read_text())
TUNED, ROLLED_BACK, IMPORTED, INTERRUPTED = [1, 2, 3], 4, 5, 6
ALL_JOBS = [*TUNED, ROLLED_BACK, IMPORTED, INTERRUPTED]

COMPILER = (platform.machine(), subprocess.check_output(["clang-22", "-dumpversion"], text=True).strip())
needs_the_same_compiler = pytest.mark.skipif(
    COMPILER != ("x86_64", PLAN["llvm"]), reason=f"the code was recorded on x86_64 with clang {PLAN['llvm']}"
)


@pytest.fixture
def checkout(project):
    shutil.copytree(SOURCES, project.folder, dirs_exist_ok=True)
    project.env["TRUECOST_TARGET"] = PLAN["target"]
    return project


@pytest.fixture
def upgraded(checkout):
    checkout.home.mkdir()
    shutil.copyfile(DATA / "truecost.db", checkout.home / "truecost.db")
    return checkout


def rows_by_job(project, command):
    return {int(job): row for job, row in re.findall(r"(?m)^ *(\d+) +(.*)", project.run(command).stdout)}


def assert_same_code_as_the_release(project, recorded):
    assert built_code(project) == recorded
    bare = built_code(project, "TRUECOST_DISABLE=1")
    assert [source for source in recorded if recorded[source] == bare[source]] == []


def test_jobs_lists_every_job(upgraded):
    rows = rows_by_job(upgraded, "truecost jobs")
    assert sorted(rows) == ALL_JOBS
    assert [job for job in ALL_JOBS if "accepted" in rows[job]] == [*TUNED, ROLLED_BACK]
    assert "imported" in rows[IMPORTED]


def test_history_tells_what_is_served_and_what_was_rolled_back(upgraded):
    rows = rows_by_job(upgraded, "truecost history")
    assert sorted(job for job, row in rows.items() if "served" in row) == [*TUNED, IMPORTED]
    assert [job for job, row in rows.items() if "rolled back" in row] == [ROLLED_BACK]


def test_reports_show_every_job(upgraded):
    text = upgraded.run("truecost report --last 99").stdout
    assert sorted(int(job) for job in re.findall(r"(?m)^Job (\d+),", text)) == ALL_JOBS
    jobs = {job["id"]: job for job in json.loads(upgraded.run("truecost report --format json").stdout)["jobs"]}
    assert sorted(jobs) == ALL_JOBS
    assert [jobs[job]["tune"]["functions"][0]["symbol"] for job in TUNED] == ["scale", "_Z3addIiEvPT_PKS0_i", "tally"]


def test_the_job_whose_daemon_was_killed_is_interrupted(upgraded):
    # It takes a daemon to notice. This starts one, and finds nothing to prune.
    upgraded.run("truecost prune --days 36500")
    rows = rows_by_job(upgraded, "truecost jobs")
    assert [job for job, row in rows.items() if "interrupted" in row] == [INTERRUPTED]


def test_export_gives_the_entries_that_the_release_gave(upgraded):
    exported = tomllib.loads(upgraded.run("truecost export --all -").stdout)
    for key in ("target", "llvm", "model", "file", "function"):
        assert exported[key] == PLAN[key]


@needs_the_same_compiler
def test_the_store_gives_the_same_code(upgraded):
    assert_same_code_as_the_release(upgraded, CODE["store"])


@needs_the_same_compiler
def test_the_plan_file_gives_the_same_code(checkout):
    checkout.env["TRUECOST_PLAN"] = str(DATA / "truecost.plan")
    assert_same_code_as_the_release(checkout, CODE["plan file"])
