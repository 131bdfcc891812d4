"""The plan file that truecost.toml names, and `truecost check`."""

import re

import pytest
from conftest import Project
from programs import KERNEL, MAKEFILE, code_size, is_tuned, sized, write_program

CONFIG = f"""plan = "truecost.plan"
build = "make"
run = '''{sized()}'''
maximize = 'size (\\d+)'
transform = "loop-vectorize"
max-trials = 3
"""
WITH_DEPENDENCIES = MAKEFILE.replace("-fwrapv", "-fwrapv -MMD") + "-include *.d\n"
EDITED = KERNEL.replace("* 3", "* 5")


def write_project(project):
    write_program(project)
    project.write("Makefile", WITH_DEPENDENCIES)
    project.write("truecost.toml", CONFIG)


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tuned"))
    write_project(project)
    assert "Wrote truecost.plan; commit it" in project.run("truecost tune; truecost stop").stderr
    assert is_tuned(project)
    return (project.folder / "truecost.plan").read_text()


@pytest.fixture
def clone(project, plan):
    """A teammate's checkout, with a store that knows nothing."""
    write_project(project)
    project.write("truecost.plan", plan)
    return project


def failure(project, command="truecost check"):
    done = project.run(command, check=False)
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_it_records_its_workload_and_gain(plan):
    assert re.search(r'''\[\[workload]]\nrun = \["./a && .*"]\nmetric = "score"\nspeedup = [\d.]+\ninterval''', plan)


def test_every_build_under_the_folder_uses_it_with_no_daemon(clone):
    assert clone.run("make").stderr == "" and is_tuned(clone)
    clone.run("mkdir -p ../apart && cd ../apart && truecost-cc clang-22 -O3 -fwrapv -c ../project/kernel.c")
    assert code_size(clone, image="../apart/kernel.o") == code_size(clone)
    assert "Passed" in clone.run("truecost check").stdout
    assert not (clone.home / "truecost.db").exists()


def test_adding_or_changing_it_rebuilds_the_program(clone, plan):
    clone.write("truecost.toml", "")
    clone.run("make")
    bare = code_size(clone)
    clone.write("truecost.toml", CONFIG)
    clone.run("make")
    tuned = code_size(clone)
    clone.write("truecost.plan", re.sub(r"(?s)set = \[.*?\n]", 'set = [{ knob = "vectorize.width", value = 1 }]', plan))
    clone.run("make")
    assert len({bare, tuned, code_size(clone)}) == 3
    assert "up to date" in clone.run("make").stdout


def test_lines_comments_and_neutral_flags_keep_an_entry(clone):
    clone.write("kernel.c", "// A licence.\n\n\n" + KERNEL.replace("  for", "  /* why */\n  for"))
    flags = "-g -Wall -fwrapv -std=gnu11 -ffunction-sections -fvisibility=hidden -O2 -O3 -I. -DUNUSED"
    assert "Passed" in clone.run(["truecost", "check", "--build", f"make CFLAGS='{flags}'"]).stdout
    assert is_tuned(clone)


@pytest.mark.parametrize(
    "change, cause",
    [
        ("sed -i 's/[*] 3/* 5/' kernel.c", r"kernel.c +kernel +stale: its code"),
        ("sed -i s/-O3/-O2/ Makefile", "made for -O3, and the compile has -O2"),
        ("sed -i 's/kernel(/renamed(/' kernel.c main.c", "no longer has this function"),
        ("sed -i 's/truecost-cc clang-22/truecost-cc gcc/' Makefile", "the compile has gcc"),
    ],
    ids=["edit", "flag", "rename", "gcc"],
)
def test_what_is_left_out_is_said_in_each_build_and_fails_the_gate(clone, change, cause):
    clone.run(change)
    for _ in range(2):
        [line] = clone.run("make -B").stderr.splitlines()
        assert line.startswith("truecost-cc: warning: left out") and "kernel.c" in line
    assert re.search(cause, failure(clone))
    assert "Dropped" in clone.run("truecost check --prune").stdout
    assert clone.run("make -B").stderr == "" and "Passed" in clone.run("truecost check").stdout


def test_a_build_that_leaves_out_part_of_its_plan_is_not_counted_as_tuned(clone):
    clone.write("kernel.c", EDITED)
    clone.run("make")
    status = clone.run("truecost status").stdout
    assert "1  with some of its plan left out" in status and not re.search(r"\d +tuned", status)


def test_the_gate_fails_a_build_that_passes_the_wrapper_by(clone):
    assert "compiles no kernel.c through truecost-cc" in failure(clone, "truecost check --build 'make CC=clang-22'")


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: text[: text.index("[[function]]")], "is cut off"),
        (lambda text: text[: text.index("value")], "is cut off"),
        (lambda text: "", "is cut off"),
        (lambda text: text.replace("[[function]]", "<<<<<<< HEAD\n[[function]]"), "conflict"),
    ],
    ids=["between tables", "in a line", "empty", "conflict"],
)
def test_a_damaged_file_is_named_as_that(clone, plan, damage, cause):
    clone.write("truecost.plan", damage(plan))
    assert cause in failure(clone) and cause in clone.run("make").stderr
    assert cause in clone.run("TRUECOST_STRICT=1 make -B", check=False).stderr


def test_a_strict_build_may_hold_a_gcc_file_with_no_entry(clone):
    assert clone.run("TRUECOST_STRICT=1 truecost-cc gcc -O2 -c main.c").stderr == ""


@pytest.mark.parametrize("off", ["0", "false", "No", "OFF"])
def test_a_switch_is_off_by_any_of_its_words(clone, off):
    clone.run(f"TRUECOST_DISABLE={off} make")
    assert is_tuned(clone)
    clone.run(f"TRUECOST_STRICT={off} TRUECOST_MODEL={off} make -B CFLAGS=-O1")


def test_measuring_passes_only_a_plan_that_still_wins(clone):
    assert "Passed: the plan beats the bare build" in clone.run("truecost check --measure").stdout
    assert is_tuned(clone)
    clone.write("truecost.toml", CONFIG.replace("maximize", "minimize"))
    assert "Failed: the plan is slower" in failure(clone, "truecost check --measure")


def test_tuning_in_a_clone_starts_from_the_file_and_replaces_what_is_stale(clone, plan):
    kept = clone.run("truecost tune --max-trials 1")
    assert "which is being served" in kept.stderr and is_tuned(clone)
    clone.write("kernel.c", EDITED)
    clone.run("truecost tune && truecost check")
    now = (clone.folder / "truecost.plan").read_text()
    assert now.count("[[function]]") == now.count("[[workload]]") == 1
    assert re.search("fingerprint.*", plan)[0] not in now
