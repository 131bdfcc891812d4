"""Builds the programs of programs/ three ways: bare, under a plan, and under it with no guards."""

import os
import platform
import resource
import subprocess
from pathlib import Path

import pytest
from plans import CLANG, FLANG, LLVM, NEWEST_LLVM, PLUGIN, override, plugin_flags
from tools import require, require_polly_for

PROGRAMS = Path(__file__).parent / "programs"
WITH_FMA = ["-O3", "-march=x86-64-v3"]
FREESTANDING = ["-nostdlib", "-static", "-fno-pie"]
RUN_CPU_SECONDS = 5

needs_x86 = pytest.mark.skipif(
    platform.machine() != "x86_64" or " avx2" not in Path("/proc/cpuinfo").read_text(),
    reason="the programs are built for x86-64-v3, which this machine cannot run",
)


def plan_of(settings):
    """As in plans.py, where the function `model` stands for the model's layer. A list is a plan already."""
    if not isinstance(settings, str):
        return settings
    plan = [override(each) for each in settings.split()]
    return [
        each | {"layer": "LAYER_MODEL", "function": ""} if each["function"] == "model" else each
        for each in plan
    ]


def build(folder, sources, flags, settings=None, guarded=True):
    """With no `settings` it is the bare compiler's."""
    folder.mkdir()
    compiler = FLANG if sources[0].endswith(".f90") else CLANG
    if LLVM != NEWEST_LLVM and os.environ.get("TRUECOST_LONG_TESTS") != "1":
        pytest.skip("a long check; scripts/check-llvm runs it")
    require(compiler)
    require_polly_for(settings)
    command = [compiler, *flags, "-fuse-ld=lld", *(PROGRAMS / each for each in sources), "-o", "program"]
    if "-nostdlib" not in flags:
        command.append("-lm")
    if settings is not None:
        command += plugin_flags(compiler, folder, plan_of(settings))
        if any(flag.startswith("-flto") for flag in flags):
            command.append(f"-Wl,--load-pass-plugin={PLUGIN}")
    if not guarded:
        command += ["-mllvm", "-truecost-unguarded"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "program"


def outcome(program, runner=()):
    """The status and the lines printed. A program that never ends is killed."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (RUN_CPU_SECONDS, RUN_CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    done = subprocess.run(
        [*runner, program], cwd=program.parent, capture_output=True, text=True, preexec_fn=limit
    )
    return done.returncode, done.stdout.splitlines()


def check_tuned(folder, sources, flags, settings, runner=()):
    """The plan changes no result. Returns that result."""
    bare = outcome(build(folder / "bare", sources, flags), runner)
    assert bare[0] == 0 and bare[1]
    assert outcome(build(folder / "tuned", sources, flags, settings), runner) == bare
    return bare


def check_same_result(folder, sources, flags, settings, runner=()):
    """The plan changes no result, though it would without the guards."""
    bare = check_tuned(folder, sources, flags, settings, runner)
    # Each program was written to show its fault with that version.
    if LLVM != NEWEST_LLVM:
        return bare
    unguarded = outcome(build(folder / "unguarded", sources, flags, settings, guarded=False), runner)
    assert unguarded != bare, "the program no longer shows the fault"
    return bare
