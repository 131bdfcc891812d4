"""The commands that build and run a program, as a user would type them."""

from pathlib import Path

from fuzz.compilers import CLANG
from fuzz.machines import LLD, MACHINES
from fuzz.plan import Plan
from fuzz.process import Command
from fuzz.product import Product
from fuzz.program import DRIVER, Program

PLAN_FILE = "plan.json"
EXECUTABLE = "program"
LTO_OBJECTS = "lto.o"


def object_of(source: str) -> str:
    return Path(source).stem + ".o"


def compile_command(program: Program, source: str) -> Command:
    machine = MACHINES[program.machine]
    if source == DRIVER:
        start = [CLANG, "-O0", "-fhosted" if machine.hosted else "-ffreestanding"]
    else:
        start = [program.compiler, *program.flags]
    # With a section of its own, a function's bytes do not depend on its alignment.
    sections = ["-ffunction-sections"] if start[0].startswith("clang") else []
    position = [] if machine.hosted else ["-fno-pie"]
    return (*start, *machine.target, *sections, *position, "-w", "-c", source, "-o", object_of(source))


def plugin_flags(product: Product, plan: Plan, source: str, options: Command = ()) -> Command:
    """What client/wrapper/plan_flags.cpp adds for a plan."""
    front_end = "-Xflang" if source.endswith(".f90") else "-Xclang"
    flags = [f"-fpass-plugin={product.plugin}", front_end, "-load", front_end, str(product.plugin)]
    guards = ["-truecost-unguarded"] if product.unguarded else []
    for option in (f"-truecost-plan={PLAN_FILE}", "-truecost-verify", *guards, *options):
        flags += ["-mllvm", option]
    for override in plan:
        knob = product.knobs[override.knob]
        if knob.compiler_option and override.unit in ("", source):
            flags += [knob.compiler_option_prefix, f"{knob.compiler_option}={override.value}"]
    return tuple(flags)


def link_command(program: Program, plugin: Path | None) -> Command:
    machine = MACHINES[program.machine]
    flags = []
    if program.uses_lto:
        flags = [*program.flags, f"-Wl,--lto-obj-path={LTO_OBJECTS}"]
        flags += [f"-Wl,--load-pass-plugin={plugin}"] if plugin else []
    if LLD in machine.link:
        flags.append("-Wl,--threads=1")
    objects = [object_of(name) for name in program.files]
    return (program.compiler, *machine.target, *flags, *objects, *machine.link, "-o", EXECUTABLE)


def run_command(program: Program) -> Command:
    return (*MACHINES[program.machine].runner, f"./{EXECUTABLE}")
