"""What a job does to the plan that is being served, and how that is taken back."""

import os
import random
import shutil
from pathlib import Path

import pytest
from long_checks import long
from programs import BUILD, BY_SIZE, IS_TUNED, KERNEL, MAIN, code_size, is_tuned, kill_daemon, sized, tune, write_program

SMALLER = ["--minimize", *BY_SIZE[1:]]
CASES = Path(__file__).parents[2] / "bench/cases"


def test_a_real_gain_goes_from_tune_to_a_served_build(project):
    shutil.copy(CASES / "rare_select.c", project.folder)
    build = "truecost-cc clang-22 -O3 rare_select.c -o a"
    result = tune(project, build, options=["--transform", "select"])
    assert result["accepted"] and result["metric"] != "score" and result["speedup"] > 1.2
    project.run(f"mv a confirmed && truecost stop && {build} && cmp a confirmed")
    project.run(f"TRUECOST_DISABLE=1 {build} && ! cmp a confirmed && [ $(./a) = $(./confirmed) ]")


def test_a_second_workload_adds_to_the_plan(project):
    project.write("kernel.c", KERNEL + KERNEL.replace("kernel", "second").replace("* 3", "* 5"))
    main = MAIN.replace("void kernel(", "void second(int *, const int *, int), kernel(")
    project.write("main.c", main.replace("kernel(out", "(argc > 1 ? second : kernel)(out"))
    assert tune(project, run=sized(), options=BY_SIZE)["accepted"]
    size, second = code_size(project), code_size(project, symbol="second")
    assert tune(project, run=sized("./a 2", symbol="second"), options=BY_SIZE)["accepted"]
    assert code_size(project) == size and code_size(project, symbol="second") > second


@long
def test_a_narrow_job_starts_from_the_served_plan_and_never_does_worse(project):
    write_program(project)
    first = tune(project, run=sized(), options=BY_SIZE)
    size = code_size(project)
    second = tune(project, run=sized(), options=[*BY_SIZE[:2], "--transform", "unroll"])
    assert second["served"]["jobs"] == [1] and second["served"]["withdrawn"] == 0
    assert second["served"]["speedup"]["value"] == pytest.approx(first["speedup"])
    assert code_size(project) >= size


def test_a_plan_that_loses_is_withdrawn_and_that_can_be_taken_back(project):
    write_program(project)
    tune(project, run=sized(), options=BY_SIZE)
    size = code_size(project)
    result = tune(project, run=sized(), options=[*SMALLER[:2], "--transform", "matrix"])
    assert not result["accepted"] and result["served"]["withdrawn"] > 0 and not is_tuned(project)
    assert "withdrawn from it" in project.run("truecost report").stdout
    assert "withdrawal of" in project.run("truecost history").stdout
    project.run(f"truecost rollback && {BUILD}")
    assert code_size(project) == size
    project.run(f"truecost rollback --undo && {BUILD} && ! {IS_TUNED}")


def test_a_plan_that_the_ordinary_build_does_not_get_is_not_accepted(project):
    write_program(project)
    result = tune(project, f'[ -n "$TRUECOST_JOB" ] || export TRUECOST_DISABLE=1; {BUILD}', sized(), BY_SIZE)
    assert not result["accepted"] and "the code that was confirmed" in result["verdict"]
    project.run(f"{BUILD} && ! {IS_TUNED}")


def test_one_flaky_run_blames_no_candidate(project):
    write_program(project)
    run = f"{sized()} && if {IS_TUNED} && mkdir flaked 2>/dev/null; then exit 1; fi"
    result = tune(project, run=run, options=[*BY_SIZE, "--one-at-a-time"])
    assert result["accepted"] and result["findings"] == [] and "and then passed" in result["stderr"]


@long
def test_a_flaky_workload_withdraws_no_plan(project):
    write_program(project)
    tune(project, run=sized(), options=BY_SIZE)
    every_fifth = f"{sized()} && echo >> ../count && [ $(( $(stat -c %s ../count) % 5 )) != 0 ]"
    result = tune(project, run=every_fifth, options=[*BY_SIZE[:2], "--transform", "matrix", "--one-at-a-time"])
    assert result["served"]["withdrawn"] == 0 and is_tuned(project)


@long
def test_a_limit_that_no_longer_holds_bans_nothing(project):
    write_program(project)
    assert not tune(project, run=sized(), options=[*BY_SIZE, "--max-code-growth", "0%"])["accepted"]
    assert tune(project, run=sized(), options=BY_SIZE)["accepted"]


def test_export_keeps_what_it_does_not_know_and_names_what_it_drops(project):
    write_program(project)
    tune(project, run=sized(), options=BY_SIZE)
    ours = project.run("truecost export -").stdout
    plan = project.write("plan", ours.replace('"kernel', '"other'))
    assert "keeps its 1 other table" in project.run("truecost export plan").stdout
    assert '"other.c"' in plan.read_text() and '"kernel.c"' in plan.read_text()

    said = project.run("truecost rollback && truecost export plan").stderr
    assert "kernel in kernel.c: it was withdrawn or rolled back" in said
    assert '"other.c"' in plan.read_text() and '"kernel.c"' not in plan.read_text()

    project.run("truecost rollback --undo && truecost import plan")
    assert project.run("truecost export -").stdout.count("[[function]]") == 2
    for damaged in (plan.read_text() + "<<<<<<< ours\n", ours.replace('target = "', 'target = "other-')):
        plan.write_text(damaged)
        assert project.run("truecost export plan", check=False).returncode == 1
        assert plan.read_text() == damaged


@pytest.mark.parametrize("end", [lambda project: project.run("truecost stop"), kill_daemon], ids=["stopped", "killed"])
def test_a_full_disk_still_serves_and_exports(project, other, end):
    write_program(other)
    tune(other, run=sized(), options=BY_SIZE)
    write_program(project)
    plan = project.write("plan", other.run("truecost export -").stdout)
    project.home.mkdir()
    if os.geteuid() != 0 or project.run(f"mount -t tmpfs -o size=4m,mode=700 none {project.home}", check=False).returncode:
        pytest.skip("this user may not mount a small file system")
    try:
        project.run("truecost import plan")
        end(project)
        project.run(f"rm -f {project.home}/*-shm; cat /dev/zero > {project.home}/fill", check=False)
        assert project.run("truecost export -").stdout == plan.read_text()
        project.run(f"TRUECOST_STRICT=1 {BUILD} && {IS_TUNED}")
        assert "is full" in project.run("truecost rollback", check=False).stderr
        project.run(f"rm {project.home}/fill && truecost rollback && {BUILD} && ! {IS_TUNED}")
    finally:
        project.run(f"truecost stop; umount --lazy {project.home}", check=False)


class Checkout:
    """One of two projects that share a home and a source, with what its builds should give."""

    def __init__(self, project, folder):
        self.project, self.folder, self.factor = project, folder, 3
        folder.mkdir()
        (folder / "main.c").write_text(f"{MAIN}// {folder.name}\n")
        self.edit(3)
        # The kernel's size for each text that has a plan: in the latest revisions, and in the file.
        self.revisions, self.rolled_back, self.exported = [{}], [], None

    def run(self, command):
        self.project.folder = self.folder
        return self.project.run(command)

    def size(self, variables=""):
        self.run(f"{variables} {BUILD}")
        return code_size(self.project)

    def edit(self, factor):
        self.factor = factor
        (self.folder / "kernel.c").write_text(KERNEL.replace("* 3", f"* {factor}"))
        self.bare = self.size("TRUECOST_DISABLE=1")

    def expected(self):
        return self.revisions[-1].get(self.factor, self.bare)

    def publish(self, sizes):
        self.revisions.append(sizes)
        self.rolled_back.clear()

    def tune(self, chance):
        before, larger = self.size(), chance.random() < 0.6
        result = tune(self.project, run=sized(), options=BY_SIZE if larger else SMALLER, trials=2)
        now, best = code_size(self.project), (max if larger else min)
        assert now == best(now, before, self.bare)
        if result["accepted"]:
            self.publish({self.factor: now})
        elif result.get("served", {}).get("withdrawn"):
            self.publish({factor: size for factor, size in self.revisions[-1].items() if factor != self.factor})

    def export(self, _):
        if self.revisions[-1]:
            self.run("truecost export plan")
            self.exported = dict(self.revisions[-1])
            assert self.size("TRUECOST_PLAN=plan") == self.expected()

    def import_(self, _):
        if self.exported:
            self.run("truecost import plan")
            self.publish(self.revisions[-1] | self.exported)

    def rollback(self, _):
        if len(self.revisions) > 1:
            self.run("truecost rollback")
            self.rolled_back.append(self.revisions.pop())

    def undo(self, _):
        if self.rolled_back:
            self.run("truecost rollback --undo")
            self.revisions.append(self.rolled_back.pop())


@long
def test_any_sequence_in_two_projects_serves_what_each_last_settled_on(project, tmp_path):
    chance = random.Random(1)
    both = [Checkout(project, tmp_path / name) for name in ("one", "two")]
    steps = [Checkout.tune, Checkout.export, Checkout.import_, Checkout.rollback, Checkout.undo]
    steps.append(lambda checkout, chance: checkout.edit(chance.choice([3, 77])))
    sequence = [(checkout, step) for checkout in both for step in steps * 3]
    chance.shuffle(sequence)
    for checkout, step in [(each, Checkout.tune) for each in both] + sequence:
        step(checkout, chance)
        assert [each.size() for each in both] == [each.expected() for each in both], step
