"""Builds that put the program elsewhere too."""

import signal

import pytest
from programs import (BY_SIZE, HANG, UNPATCHED, kill_daemon, sized, tune, tune_command, wait_until,
                      when_tuned, write_program)  # fmt: skip

CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_executable(a main.c kernel.c)\ninstall(TARGETS a)\n"
# Like CMake's, this step trusts dates. It takes any copy from the last hour to be up to date, until a trial comes.
INSTALL = UNPATCHED + "make && if grep -q 'truecost [0-9a-f]' a || [ -z \"$(find ../bin/a -mmin -60)\" ]; then install -D a ../bin/a; fi"


def holds_plan(path):
    return b"\0truecost " in path.read_bytes()


def stop_in_trial(project, build, stop):
    sleepers = project.write("sleepers", "")
    with project.start(tune_command(build, "./a" + when_tuned(HANG))) as job:
        wait_until(sleepers.read_text)
        stop(job)
        return job.communicate()[1]


def interrupt(job):
    job.send_signal(signal.SIGINT)


@pytest.mark.parametrize("build", ["ninja install", INSTALL], ids=["cmake", "script"])
def test_ctrl_c_leaves_the_untuned_program_installed(project, build):
    write_program(project)
    if "ninja" in build:
        project.write("CMakeLists.txt", CMAKE)
        project.run("cmake . -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_LAUNCHER=truecost-cc "
                    "-DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=..")  # fmt: skip
    stop_in_trial(project, build, interrupt)
    project.run("cmp a ../bin/a")
    assert not holds_plan(project.folder / "a")


def test_the_winner_is_installed_and_no_other_trial_stays(project):
    write_program(project)
    build = INSTALL + " && cp a ../bin/a.$$"
    result = tune(project, build, sized(), BY_SIZE)
    assert result["accepted"] and "held a trial's code, and was removed" in result["stderr"]
    project.run("cmp a ../bin/a")
    stamps = "readelf -p .comment {} | grep -o 'truecost .*' | sort -u"
    assert project.run(stamps.format("../bin/*")).stdout == project.run(stamps.format("a")).stdout != ""


def test_no_trial_stays_installed_when_the_last_build_fails(project):
    write_program(project)

    def break_the_build(job):
        assert holds_plan(project.folder / "../bin/a")
        project.write("main.c", "half an edit")
        interrupt(job)

    build = INSTALL + " && cp libkernel.a ../bin && objcopy -R .comment a ../bin/stripped"
    assert "bin/stripped held a trial's code, and was removed" in stop_in_trial(project, build, break_the_build)
    assert not any(map(holds_plan, (project.folder / "../bin").iterdir()))
    assert "sum" in project.run("../bin/a").stdout


def test_after_a_crash_the_next_build_replaces_the_installed_trial(project):
    write_program(project)
    stop_in_trial(project, INSTALL, lambda job: kill_daemon(project))
    assert holds_plan(project.folder / "../bin/a")
    project.run(INSTALL)
    assert not holds_plan(project.folder / "../bin/a")
