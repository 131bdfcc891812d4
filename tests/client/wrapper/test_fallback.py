"""Nothing that goes wrong with tuning fails an ordinary build."""

import os
import signal
import subprocess

import pytest
from wrapper_support import DEAR_VECTORS, SOURCE, compiled, is_tuned

FOUR_AT_ONCE = "for n in 1 2 3 4; do truecost-cc clang-22 -O2 -c a.c -o $n.o & done; wait"


@pytest.mark.parametrize(
    "misbehaviour", ["exit 1", "kill -SEGV $$", "sh -c 'while :; do :; done' || exit"]
)
def test_a_tuned_compile_that_fails_is_done_again_bare(project, daemon, spy, misbehaviour):
    daemon.serve(DEAR_VECTORS)
    project.env["TRUECOST_COMPILE_SECONDS"] = "1"
    spy.when_tuned(f"cat; echo noise >&2; {misbehaviour}")
    project.write("a.c", SOURCE + "#warning once\n")
    arguments = "-O2 -S -xc - -o - < a.c"
    bare = project.run(f"clang-22 {arguments}")
    wrapped = project.run(f"truecost-cc ./spy {arguments}")
    *said, warning = wrapped.stderr.splitlines()
    assert (wrapped.stdout, said) == (bare.stdout, bare.stderr.splitlines()) and "was done again bare" in warning
    assert [report.failed for report in daemon.reports] == [True]


def test_an_interrupted_compile_is_not_done_again(project, daemon, spy):
    daemon.serve(DEAR_VECTORS)
    spy.when_tuned("kill -TERM $$")
    done = project.run(["truecost-cc", "./spy", "-O2", "-c", "a.c"], check=False)
    assert done.returncode == -signal.SIGTERM
    assert len(spy.commands()) == 1


def test_the_compiler_does_not_outlive_the_wrapper(project, daemon, spy):
    daemon.serve(DEAR_VECTORS)
    os.mkfifo(project.folder / "alive")
    spy.when_tuned("exec sleep 600 > alive")
    command = ["truecost-cc", "./spy", "-O2", "-c", "a.c"]
    with subprocess.Popen(command, cwd=project.folder, env=project.env) as wrapper:
        with open(project.folder / "alive", "rb") as alive:
            wrapper.kill()
            project.run("cat", stdin=alive, timeout=60)


def check_four_bare_compiles_warn_once(project, cause):
    warnings = project.run(FOUR_AT_ONCE).stderr + project.run(FOUR_AT_ONCE).stderr
    assert len(warnings.splitlines()) == 1 and cause in warnings
    assert (project.folder / "4.o").read_bytes() == compiled(project, "clang-22 -O2 a.c")


def test_a_slow_daemon_costs_one_warning_and_is_used_again_once_it_answers(project, daemon):
    daemon.serve(DEAR_VECTORS)
    daemon.answering.clear()
    check_four_bare_compiles_warn_once(project, "Deadline Exceeded")
    daemon.answering.set()
    project.run(["touch", "-d", "2 minutes ago", project.home / "outage"])
    assert is_tuned(compiled(project, "truecost-cc clang-22 -O2 a.c"))


def test_with_no_daemon_the_last_answer_stands_unless_the_build_is_strict(project, daemon):
    daemon.serve(DEAR_VECTORS)
    command = "truecost-cc clang-22 -O2 a.c"
    tuned = compiled(project, command)
    daemon.stop()
    (project.home / "truecostd.log").mkdir()
    assert is_tuned(tuned) and compiled(project, command) == tuned
    assert "truecostd" in project.run(f"TRUECOST_STRICT=1 {command} -c", check=False).stderr


def test_a_strict_build_does_not_compile_again_bare(project, daemon, spy):
    daemon.serve(DEAR_VECTORS)
    spy.when_tuned("exit 3")
    assert project.run("TRUECOST_STRICT=1 truecost-cc ./spy -O2 -c a.c", check=False).returncode == 3


def test_a_daemon_that_cannot_start_costs_one_warning(project, daemon):
    daemon.stop()
    (project.home / "truecostd.log").mkdir()
    check_four_bare_compiles_warn_once(project, "truecostd")


@pytest.mark.parametrize(
    "change, cause", [({"knob": "load-plugin"}, "unknown knob"), ({"value": -7}, "outside")]
)
def test_a_plan_outside_the_catalogue_is_not_applied(project, daemon, change, cause):
    daemon.serve({**DEAR_VECTORS, **change})
    check_four_bare_compiles_warn_once(project, cause)


def test_a_missing_plugin_costs_one_warning(project, daemon):
    daemon.serve(DEAR_VECTORS)
    project.run('mkdir -p bin lib/truecost && cp "$(command -v truecost-cc)" bin')
    project.run('cp "$(dirname "$(command -v truecost-cc)")/../lib/truecost/truecost-cc-full" lib/truecost')
    project.env["PATH"] = f"{project.folder / 'bin'}:{project.env['PATH']}"
    check_four_bare_compiles_warn_once(project, "the plugin for this compiler's version is missing")
