"""A program to test, with all that its build depends on."""

from dataclasses import dataclass

from fuzz.compilers import CLANG

DRIVER = "driver.c"


@dataclass(frozen=True)
class Program:
    """It prints a line `NAME integer|floating-point DIGEST` for each kernel, and under Valgrind
    `NAME leaks` for each that branched on its secret or indexed by it."""

    # Text by file name. All but DRIVER get the flags and the plan.
    files: dict[str, str]
    flags: list[str]
    machine: str
    compiler: str = CLANG

    @property
    def sources(self) -> list[str]:
        return [name for name in self.files if name != DRIVER]

    @property
    def uses_lto(self) -> bool:
        return any(flag.startswith("-flto") for flag in self.flags)
