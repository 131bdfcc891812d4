"""With each version of LLVM: a short fuzz, and real tunings through the wrapper."""

import shutil
import subprocess
from pathlib import Path

import pytest
from long_checks import IS_LONG_RUN
from plans import CLANG, LLVM, NEWEST_LLVM, PLUGIN
from programs import BY_SIZE, code_size, is_tuned, sized, tune, write_program

ROOT = Path(__file__).parents[2]


def build_with(compiler, *flags):
    return f"truecost-cc {compiler} -O3 -fwrapv {' '.join(flags)} main.c kernel.c -o a"


def test_a_short_fuzz_finds_nothing():
    pairs = 400 if IS_LONG_RUN else 60
    command = [ROOT / "scripts/fuzz", "--seed", str(LLVM), "--pairs", str(pairs), "--plans", "8"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("flags", ["", "-flto=thin -fuse-ld=lld"])
def test_a_tuning_is_served(project, flags):
    write_program(project)
    build = build_with(CLANG, flags)
    project.run(build)
    bare = code_size(project)
    job = tune(project, build, sized(), BY_SIZE)
    assert job["accepted"] and job["compiler"].startswith(f"clang {LLVM}.")
    assert "each trial takes your whole build" not in job["stderr"] or flags
    assert project.run(build).stderr == ""
    assert is_tuned(project) and code_size(project) > bare


def test_the_plugin_needs_no_type_information_of_llvms():
    needed = subprocess.check_output(["llvm-nm-22", "--undefined-only", "--demangle", PLUGIN], text=True)
    assert "llvm::" in needed and "typeinfo for llvm::" not in needed


@pytest.mark.skipif(LLVM == NEWEST_LLVM, reason="there is nothing to upgrade to")
def test_after_an_upgrade_the_old_winners_are_tried_first(project):
    write_program(project)
    project.write("truecost.toml", 'plan = "truecost.plan"\n')
    old = tune(project, build_with(CLANG), sized(), [*BY_SIZE, "--no-profile"], trials=6)
    upgraded = build_with(f"clang-{NEWEST_LLVM}")
    assert f"pins LLVM {LLVM}." in project.run(upgraded).stderr and not is_tuned(project)
    # As on a colleague's machine, which has only the file.
    project.run("truecost stop")
    shutil.rmtree(project.home)
    new = tune(project, upgraded, sized(), [*BY_SIZE, "--no-profile"], trials=1)

    def settings(job):
        return {(each["knob"], each["value"]) for each in job["plan"]["overrides"]}

    assert new["accepted"] and settings(new) == settings(old)
    assert f'"{NEWEST_LLVM}.' in (project.folder / "truecost.plan").read_text()
