"""truecost-cc in a tuning job's own builds."""

import os
from pathlib import Path

import pytest
from wrapper_support import DEAR_VECTORS, MAIN, compiled, is_tuned


@pytest.fixture(autouse=True)
def in_job(project):
    project.env.update(TRUECOST_JOB="token", TRUECOST_JOB_LOGS=str(project.home / "logs"))


def test_every_compile_is_logged_verified_and_reported(project, daemon, spy):
    for _ in range(2):
        assert compiled(project, "truecost-cc ./spy -O2 a.c") == compiled(project, "clang-22 -O2 a.c")
    assert "-mllvm -truecost-verify" in spy.commands()[0]
    assert daemon.requests[0].job_token == "token"
    report, second = daemon.reports
    assert (report.job_token, report.failed, report.passed_through) == ("token", False, "")
    assert report.compile == daemon.requests[0].compile
    assert list(report.outputs) == [bytes(project.folder / "out.o")]
    assert list(report.arguments) == b"./spy -O2 a.c -c -o out.o".split()
    assert report.directory == bytes(project.folder)
    logs = Path(os.fsdecode(report.log_directory))
    assert logs.parent == project.home / "logs" and len(list(logs.glob("*.json"))) == 1
    assert second.log_directory != report.log_directory


@pytest.mark.parametrize(("values", "compiles"), [("1111", 2), ("1212", 4)])
def test_a_compile_that_repeats_itself_is_not_done_a_third_time(project, daemon, spy, values, compiles):
    project.env["TRUECOST_JOB_CACHE"] = str(project.home / "cache")
    project.write("b.c", '#include "made.h"\nint f(void) { return VALUE; }')
    for value in values:
        project.write("made.h", f"#define VALUE {value}")
        assert compiled(project, "truecost-cc ./spy -O2 b.c") == compiled(project, "clang-22 -O2 b.c")
    assert len(spy.commands()) == compiles and len(daemon.reports) == len(values)


def test_the_candidate_is_applied(project, daemon):
    daemon.serve(DEAR_VECTORS)
    assert is_tuned(compiled(project, "truecost-cc clang-22 -O2 a.c"))


def test_watching_adds_line_tables_and_keeps_the_users_debug_information(project, daemon):
    assert b".debug_line" not in compiled(project, "truecost-cc clang-22 -O2 a.c")
    daemon.serve(watch=["*"])
    lines_only = compiled(project, "truecost-cc clang-22 -O2 a.c")
    assert b".debug_line" in lines_only and b".debug_loclists" not in lines_only
    assert b".debug_loclists" in compiled(project, "truecost-cc clang-22 -O2 -g a.c")


@pytest.mark.parametrize("inputs", ["main.c a.c", "main.o a.o"])
def test_programs_keep_their_symbols(project, daemon, inputs):
    project.write("main.c", MAIN)
    project.write("link", f"{inputs} -Wl,-O1,--strip-all")
    project.run("clang-22 -c main.c a.c && truecost-cc clang-22 -O2 -s @link")
    assert " scale" in project.run("nm a.out").stdout
    assert len(daemon.reports) == inputs.endswith(".c")


def test_a_failure_is_reported_and_not_done_again(project, daemon, spy):
    spy.when_tuned("echo broken >&2; exit 70")
    done = project.run("truecost-cc ./spy -O2 -c a.c", check=False)
    assert (done.returncode, done.stderr) == (70, "broken\n")
    assert len(spy.commands()) == 1
    assert [report.failed for report in daemon.reports] == [True]


@pytest.mark.parametrize(
    "command, reason",
    [
        ("gcc -O2", "not clang, flang or rustc"),
        ("./old -O2", "only into version"),
        ("clang-22 -O0", "optimization is off"),
        ("clang-22 -O2 -flto=thin -ffat-lto-objects", "link-time"),
    ],
)
def test_a_compile_that_cannot_be_tuned_is_reported_with_why(project, daemon, command, reason):
    project.write(
        "old", '#!/bin/sh\n[ "$1" = --version ] && echo clang version 14.0.6 || clang-22 "$@"'
    ).chmod(0o755)
    assert compiled(project, f"truecost-cc {command} a.c") == compiled(project, f"{command} a.c")
    (report,) = daemon.reports
    assert reason in report.passed_through and not report.failed
    assert list(report.outputs) == [bytes(project.folder / "out.o")]


def test_probes_and_preprocessing_are_not_reported(project, daemon):
    project.run("cp a.c conftest.c && truecost-cc gcc -O2 -c conftest.c")
    project.run("truecost-cc clang-22 -O2 -E a.c && truecost-cc clang-22 --version")
    assert not daemon.requests and not daemon.reports


def test_without_its_daemon_a_trial_fails_rather_than_be_the_baseline(project, daemon):
    daemon.stop()
    done = project.run("truecost-cc clang-22 -O2 -c a.c", check=False)
    assert done.returncode == 1 and "truecostd" in done.stderr
    assert not (project.folder / "a.o").exists()
