"""The kinds of program: their kernels, their flags, and their share of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from fuzz.compilers import FLANG
from fuzz.generators import control, csmith, floats, fortran, loops, matrices, nests, secrets
from fuzz.generators.driver import driver_text
from fuzz.generators.kernel import Kernel, Setting
from fuzz.program import DRIVER, Program

Shape = Callable[[Kernel], str]
NESTS: Sequence[Shape] = (nests.nest,) * 9 + (nests.product,)
LOOPS: Sequence[Shape] = (loops.loop,) * 9 + (
    loops.lanes,
    loops.lanes,
    loops.search,
    loops.narrow_sum,
    loops.vectors,
)
FLOATS: Sequence[Shape] = (
    (floats.grid, floats.calls) * 4 + (floats.reduction, floats.lanes) * 2 + (floats.stages,)
)

X86 = ("-march=x86-64", "-march=x86-64-v3", "-march=x86-64-v3", "-march=native")
AARCH64 = ("-march=armv8-a", "-mcpu=neoverse-n1", "-mcpu=cortex-a55", "-march=armv8.2-a+sve")
LOOSE_MATH = ("-fno-signed-zeros", "-freciprocal-math", "-fapprox-func", "-ffinite-math-only")
FINITE = {"-ffast-math", "-ffinite-math-only"}


def c_flags(chance: Random, processors: Sequence[str]) -> list[str]:
    choices = (
        ("-O2", "-O3", "-O3"),
        processors,
        ("", "", "-ffp-contract=on", "-ffp-contract=off", "-ffp-contract=fast"),
        ("", "", "-fno-math-errno"),
        ("",) * 40 + ("-ffast-math",) * 2 + LOOSE_MATH,
        ("",) * 9 + ("-g",),
    )
    return [flag for each in choices if (flag := chance.choice(each))]


def c_program(chance: Random, shapes: Sequence[Shape], flags: list[str], machine: str) -> Program:
    setting = Setting(
        has_libm=machine == "hosted",
        has_long_double=machine != "aarch64",
        finite=not FINITE.isdisjoint(flags),
        split=any(flag.startswith("-flto") for flag in flags),
    )
    kernels = [Kernel(f"kernel{index}", chance, setting) for index in range(len(shapes))]
    files = {"kernels.c": "\n".join(shape(kernel) for shape, kernel in zip(shapes, kernels))}
    if setting.split:
        files["helpers.c"] = "\n".join(helper for kernel in kernels for helper in kernel.helpers)
    return Program(files | {DRIVER: driver_text(kernels)}, flags, machine)


def nest_program(chance: Random) -> Program:
    return c_program(chance, [chance.choice(NESTS)], c_flags(chance, X86), "static")


def loop_program(chance: Random) -> Program:
    return c_program(chance, chance.choices(LOOPS, k=3), c_flags(chance, X86), "static")


def control_program(chance: Random) -> Program:
    return c_program(chance, chance.choices(control.SHAPES, k=3), c_flags(chance, X86), "static")


def float_program(chance: Random) -> Program:
    return c_program(chance, chance.choices(FLOATS, k=3), c_flags(chance, X86), "hosted")


def matrix_program(chance: Random) -> Program:
    return c_program(chance, [matrices.matrix] * 2, [*c_flags(chance, X86), "-fenable-matrix"], "static")


def lto_program(chance: Random) -> Program:
    flags = [*c_flags(chance, X86), chance.choice(("-flto", "-flto=thin"))]
    shape = chance.choice([*NESTS, *LOOPS, *FLOATS, *control.SHAPES])
    return c_program(chance, [floats.calls, shape], flags, "hosted")


def x87_program(chance: Random) -> Program:
    # With fast-math a comparison may become a call of fmax, which there is no library for.
    flags = [flag for flag in c_flags(chance, [""]) if flag not in FINITE]
    return c_program(chance, chance.choices([*FLOATS, *FLOATS, *LOOPS, *NESTS], k=2), flags, "x87")


def aarch64_program(chance: Random) -> Program:
    shapes = [chance.choice(FLOATS), chance.choice([*LOOPS, *NESTS, *control.SHAPES])]
    return c_program(chance, shapes, c_flags(chance, AARCH64), "aarch64")


def leak_program(chance: Random) -> Program:
    # Valgrind knows no AVX-512, and is so slow to start that a program has many kernels.
    flags = [chance.choice(("-O2", "-O3")), chance.choice(X86[:2])]
    return c_program(chance, [secrets.secret] * 8, flags, "valgrind")


def csmith_program(chance: Random) -> Program:
    flags = [chance.choice(("-O2", "-O3")), chance.choice(X86), f"-I{csmith.HEADERS}"]
    return Program({"csmith.c": csmith.csmith_text(chance)}, flags, "hosted")


def fortran_program(chance: Random) -> Program:
    kernels = [Kernel(f"kernel{index}", chance, Setting()) for index in range(2)]
    # One type for the file, since any real arithmetic in it has some options refused.
    kind = chance.choice(list(fortran.KINDS))
    text = "\n".join(fortran.subroutine(kernel, kind) for kernel in kernels)
    files = {"kernels.f90": text, DRIVER: driver_text(kernels)}
    flags = [chance.choice(("-O2", "-O3")), chance.choice(X86)]
    if chance.random() < 0.5:
        flags.append("-ffp-contract=off")
    return Program(files, flags, "hosted", FLANG)


@dataclass(frozen=True)
class Family:
    name: str
    generate: Callable[[Random], Program]
    # Percent of a run's pairs, and pairs for each program.
    share: float
    plans: int
    # Transforms whose knobs are drawn more often.
    focus: tuple[str, ...] = ()
    # Programs and files.
    needs: tuple[str, ...] = ()
    uses_lto: bool = False
    # A program that does not end in the bare build is discarded.
    may_hang: bool = False


FAMILIES = {
    family.name: family
    for family in (
        Family("nests", nest_program, 18, 14, ("loop-nest",)),
        Family("loops", loop_program, 22, 24, ("loop-vectorize", "early-exit")),
        Family("control", control_program, 15, 24, ("simplify", "scalar-loop")),
        Family("floats", float_program, 24, 20, ("inline", "unroll")),
        Family("matrices", matrix_program, 2, 16, ("matrix",)),
        Family("lto", lto_program, 4, 16, ("inline",), uses_lto=True),
        Family("x87", x87_program, 3, 16, ("inline", "unroll")),
        Family("aarch64", aarch64_program, 3, 16, needs=("qemu-aarch64",)),
        Family("fortran", fortran_program, 2.5, 16, ("fortran-reductions",), (FLANG,)),
        Family("csmith", csmith_program, 2.5, 16, needs=("csmith", csmith.HEADERS), may_hang=True),
        Family("leaks", leak_program, 4, 16, ("select", "inline"), ("valgrind", "/usr/include/valgrind")),
    )
}
