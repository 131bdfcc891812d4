"""Sources and inputs that change during a job."""

import ctypes
import platform
import struct
import subprocess

import pytest
from long_checks import long, only_always
from programs import (BUILD, BY_SIZE, MAIN, UNPATCHED, WAIT, is_tuned, query, sized, state_of, tune, tune_command,
                      wait_until, when_tuned, write_program)  # fmt: skip

MAKEFILE = """
CC = truecost-cc clang-22
CFLAGS = -O3 -fwrapv
a: main.o kernel.o plain.o $(patsubst %.c,%.o,$(wildcard more*.c))
\t$(CC) $^ -o a
main.o: ../include/bonus.h made.h
plain.o: plain.c
\tclang-22 -c plain.c
made.h: made.txt
\tcat made.txt > made.h
"""
# The score is BONUS, so only an edit can gain.
SCORING = '#include "../include/bonus.h"\n#include "made.h"\n' + MAIN.replace('"sum %d\\n", out[5] + out[4000]', '"size %d\\n", BONUS')
RUN = "./a < ../input"


@pytest.fixture
def tree(project):
    write_program(project)
    for name, text in {"Makefile": MAKEFILE, "main.c": SCORING, "../include/bonus.h": "#define BONUS 100\n",
                       "made.txt": "\n", "plain.c": "int plain;\n", "../input": "1\n", "notes.c": ""}.items():  # fmt: skip
        project.write(name, text)
    project.run("make")
    return project


def tune_during(project, edit, build="make", run=RUN + when_tuned(WAIT)):
    with project.start(tune_command(build, run, BY_SIZE, trials=2)) as job:
        wait_until((project.folder / "waiting").exists)
        project.run(edit + "; touch go")
        return job.communicate()


EDITED = ["main.c", "kernel.c", "../include/bonus.h", "plain.c", "Makefile", "made.txt", "../input", "more.c"]


@pytest.mark.parametrize("file", only_always(["../include/bonus.h", "../input"], EDITED))
@pytest.mark.parametrize("during", ["run", "build"])
def test_an_edit_ends_the_job(tree, file, during):
    commands = {"build": UNPATCHED + "touch -c main.c; make" + when_tuned(WAIT), "run": RUN}
    if during == "run":
        # Two of the files are first read by a later build, which only a winner gets.
        commands = {"run": sized(RUN + " > /dev/null") + when_tuned(WAIT)}
    output, errors = tune_during(tree, f"echo >> {file}", **commands)
    assert output == "" and f"{(tree.folder / file).resolve()} changed during the job" in errors
    assert state_of(tree) == "failed" and not is_tuned(tree)


def test_an_edit_in_the_first_build_ends_the_job(tree):
    _, errors = tune_during(tree, "echo >> ../include/bonus.h", f"touch main.c; make && {WAIT}", RUN)
    assert "bonus.h changed during the job" in errors


def test_a_changed_input_is_not_blamed_on_the_candidate(tree):
    _, errors = tune_during(tree, "echo 2 > ../input", run="./a" + when_tuned(WAIT) + "; cat ../input")
    assert "input changed during the job" in errors
    assert query(tree, "SELECT * FROM trials WHERE outcome = 'differs'") == []


@long
def test_new_dates_and_other_files_end_nothing(tree):
    tune_during(tree, "touch main.c ../input; sed -i '' ../include/bonus.h; echo >> notes.c")
    assert state_of(tree) == "done"


@long
def test_a_build_may_generate_sources_and_a_run_may_write_files(tree):
    tree.write("log", "")
    build = 'echo "char built[] = \\"$(date +%N)\\";" > made.txt && touch kernel.c && make'
    run = "date +%N | tee -a log > last && cp ../input copy && sed -i s/1/2/ copy && "
    tree.write("main.c", '#include "made.h"\n' + MAIN)
    assert tune(tree, build, run + sized(), BY_SIZE, trials=2)["accepted"]


def test_what_the_build_itself_changes_is_no_gain(tree):
    build = UNPATCHED + "make" + when_tuned("echo '#define BONUS 200' > ../include/bonus.h; make")
    result = tune(tree, build, RUN, BY_SIZE, trials=2)
    assert result["pairs"] > 0 and not result["accepted"]


def test_a_run_that_rewrites_its_input_runs_once(tree):
    failed = tree.run(tune_command("make", "./a; echo >> runs; sed -i 's/$/1/' ../input"), check=False)
    assert f"changed {tree.folder.parent}/input, which it had read" in failed.stderr
    assert (tree.folder / "runs").read_text() == "\n"


def forbid_seccomp():
    """As some containers do."""
    call = {"x86_64": 317, "aarch64": 277}[platform.machine()]
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, call), (0x06, 0, 0, 0x50001), (0x06, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(set_seccomp, by_filter, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


def test_where_files_cannot_be_traced_an_edit_is_still_no_gain(tree):
    tree.run("truecost prune --days 1", preexec_fn=forbid_seccomp)
    output, errors = tune_during(tree, "echo '#define BONUS 200' > ../include/bonus.h", UNPATCHED + "make")
    assert "may go unnoticed" in errors and '"accepted": false' in output
    assert query(tree, "SELECT 1 FROM runs WHERE phase = 'confirm'")


def test_a_program_like_sudo_keeps_its_rights(project):
    write_program(project)
    project.run("cp /usr/bin/id id && chown 65534 id && chmod u+s id", check=False)
    if subprocess.check_output([project.folder / "id", "-u"]) != b"65534\n":
        pytest.skip("this user cannot make a program that runs as another")
    needs_rights = "[ $(./id -u) = 65534 ] && "
    assert tune(project, needs_rights + BUILD, needs_rights + sized(), BY_SIZE, trials=2)["accepted"]
