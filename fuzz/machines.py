"""How a program is linked and run."""

from dataclasses import dataclass

from fuzz.process import Command

FREESTANDING = ("-nostdlib", "-static")
# It is done with a small program before lld has loaded LLVM.
GNU_LD = "-fuse-ld=bfd"
LLD = "-fuse-ld=lld"


@dataclass(frozen=True)
class Machine:
    target: Command
    link: Command
    runner: Command = ()
    run_seconds: int = 1

    @property
    def hosted(self) -> bool:
        return "-nostdlib" not in self.link


VALGRIND = ("valgrind", "--quiet", "--error-limit=no", "--vgdb=no", "--leak-check=no")
MACHINES = {
    "hosted": Machine((), (LLD, "-lm")),
    # Links and starts sooner, for programs that need no library.
    "static": Machine((), (GNU_LD, *FREESTANDING)),
    "x87": Machine(("-m32", "-march=i686"), (GNU_LD, *FREESTANDING)),
    "aarch64": Machine(("--target=aarch64-linux-gnu",), (LLD, *FREESTANDING), ("qemu-aarch64",), 5),
    "valgrind": Machine(("-idirafter/usr/include",), (GNU_LD, *FREESTANDING), VALGRIND, 20),
}
