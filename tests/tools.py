"""Skips a test where the toolchain lacks what it needs, as conda-forge's does."""

import functools
import shutil
import subprocess

import pytest
from plans import CLANG


def require(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")


@functools.cache
def has_polly():
    command = [CLANG, "-mllvm", "-polly", "-c", "-xc", "/dev/null", "-o", "/dev/null"]
    return subprocess.run(command, capture_output=True).returncode == 0


def require_polly_for(plan):
    if "nest.polly" in str(plan) and not has_polly():
        pytest.skip(f"{CLANG} was built without Polly")
