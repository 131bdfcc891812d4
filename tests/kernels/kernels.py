"""Compiles the built-in kernels under a plan, with the plugin alone."""

import functools
import json
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from plans import BUILD, CLANG, CLANGXX, FLANG, plugin_flags
from tools import require

FOLDER = Path(__file__).parents[2] / "models/kernels"
COMPILERS = {".c": CLANG, ".cpp": CLANGXX, ".f90": FLANG}
SOURCES = sorted(path.name for path in FOLDER.iterdir() if path.suffix in COMPILERS and path.stem != "calibration_timer")
KNOBS = {
    knob["name"]: knob
    for knob in json.loads(subprocess.check_output([BUILD / "bin/truecost", "knobs", "--json"]))
}
WITH_FMA, WITHOUT_FMA = "x86-64-v3", "x86-64"
# These are cross-built, and run under QEMU.
NEON, SVE = "neoverse-n1", "neoverse-v1"
AARCH64_LIBRARIES = Path("/usr/aarch64-linux-gnu")

needs_x86 = pytest.mark.skipif(
    platform.machine() != "x86_64" or " avx2" not in Path("/proc/cpuinfo").read_text(),
    reason="the kernels are built for x86-64-v3, which this machine cannot run",
)


def kernels_in(file):
    """Their instructions, without addresses and the padding that depends on them."""
    command = ["llvm-objdump-22", "-d", "--no-show-raw-insn", "--no-leading-addr", file]
    listing = subprocess.check_output(command, text=True)
    listing = re.sub(r"\s+(cs )?(nop|int3).*|0x\w+ <.*|-?0x\w+(?=\(%rip)", "", listing)
    return dict(re.findall(r"^<(kernel_\S+)>:\n(.*?)$(?=\n\n|\n?\Z)", listing, re.MULTILINE | re.DOTALL))


class Built:
    """With `overrides` of None it is the bare compiler's."""

    def __init__(self, folder, name, overrides, target=WITH_FMA, watch=("*",), flags=()):
        source = FOLDER / name
        compiler = COMPILERS[source.suffix]
        require(compiler)
        folder.mkdir(exist_ok=True)
        shutil.rmtree(folder / "logs", ignore_errors=True)
        own_flags = re.search(r"Flags:(.*)", source.read_text())[1].split()
        self._cross = ["--target=aarch64-linux-gnu"] if target in (NEON, SVE) else []
        command = [compiler, "-O3", *self._cross, f"-mcpu={target}" if self._cross else f"-march={target}", "-Werror", *own_flags, *flags, "-c", source]
        if compiler == "flang-new-19":
            # It warns of a directive that it does not know.
            command[command.index("-Werror")] = "-w"
        if overrides is not None:
            command += plugin_flags(compiler, folder, overrides, watch)
        done = subprocess.run([*command, "-o", "a.o"], cwd=folder, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), overrides
        self.object = (folder / "a.o").read_bytes()
        self.functions = {
            function["name"]: function
            for log in folder.glob("logs/*.json")
            for function in json.loads(log.read_text())["functions"]
        }
        self._folder, self._compiler = folder, compiler

    @functools.cached_property
    def code(self):
        extract = ["llvm-objcopy-22", "--remove-section=.comment", "a.o", "-"]
        return subprocess.check_output(extract, cwd=self._folder)

    @functools.cached_property
    def output(self):
        subprocess.run([self._compiler, *self._cross, "-fuse-ld=lld", "a.o", "-o", "a"], cwd=self._folder, check=True)
        emulator = ["qemu-aarch64", "-L", AARCH64_LIBRARIES] if self._cross else []
        return subprocess.check_output([*emulator, "./a", "40"], cwd=self._folder, text=True)

    def instructions(self, function):
        """Without the operands and the padding at the end, which depend on its address."""
        command = ["llvm-objdump-22", f"--disassemble-symbols={function}", "--no-show-raw-insn", "a.o"]
        listing = subprocess.check_output(command, cwd=self._folder, text=True)
        names = re.findall(r"^ +[0-9a-f]+:\s+(\S+)", listing, re.MULTILINE)
        while names[-1].startswith(("nop", "int3")):
            names.pop()
        return names

    @functools.cached_property
    def kernels(self):
        return kernels_in(self._folder / "a.o")

    def differing_kernels(self, other):
        return {name for name in self.kernels | other.kernels if self.kernels.get(name) != other.kernels.get(name)}

    def offers(self, function):
        return {each["override"]["knob"] for each in self.functions[function]["options"]}

    def address(self, function):
        symbols = subprocess.check_output(["nm", "a.o"], cwd=self._folder, text=True)
        return int(re.search(rf"(\w+) T {function}$", symbols, re.MULTILINE)[1], 16)

    def times_fired(self, function, transform):
        decisions = self.functions[function]["decisions"]
        return sum(each["fired"] for each in decisions if each["transform"] == transform)
