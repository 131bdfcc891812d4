"""Arrays in the forms that decide what LLVM can prove about them."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.generators.kernel import Kernel, Type

# These cannot overlap another array.
DISTINCT = ("global", "global", "restrict")
# These may, and with the last two their own rows may too.
PLACEMENTS = ("pointer", "pointer", "variable rows", "flat", "strided")


@dataclass(frozen=True)
class Array:
    name: str
    rank: int
    # If set, it has one dimension in C, and this is the distance between rows.
    stride: str = ""

    def at(self, subscripts: Sequence[str]) -> str:
        if self.stride:
            return f"{self.name}[(long)({subscripts[0]}) * {self.stride} + (long)({subscripts[1]})]"
        return self.name + "".join(f"[{each}]" for each in subscripts)


def make_arrays(kernel: Kernel, kind: Type, ranks: Sequence[int], extent: int, placement: str) -> list[Array]:
    """Any subscript from 0 to extent - 1 is valid."""
    if placement == "global":
        return [Array(kernel.global_array(kind, [extent] * rank), rank) for rank in ranks]
    size: int = extent ** max(ranks)
    # A negative stride reaches below the pointer.
    below = size if placement == "strided" else 0
    apart = below + size
    pool = kernel.buffer(kind, apart * len(ranks) + 2 * extent + 16)
    may_overlap = placement == "pointer" or (placement != "restrict" and kernel.maybe(0.4))
    width = ""
    if placement == "variable rows":
        width = kernel.scalar("long", [extent])
    elif placement == "strided":
        width = kernel.scalar(kernel.pick("int", "long"), [extent, extent, -extent, extent // 2, 1, 0, -1])
    elif placement == "flat":
        width = str(kernel.chance.choice((extent, extent, extent - 3, extent // 2)))
    arrays = []
    for index, rank in enumerate(ranks):
        offsets = [index * apart]
        if may_overlap:
            offsets += [0, 1, 2, 3, 8, 15, extent - 1, extent, extent + 1]
        name = kernel.fresh("a")
        is_flat = rank == 2 and placement in ("flat", "strided")
        rows = "" if is_flat else f"[{width if placement == 'variable rows' else extent}]" * (rank - 1)
        declaration = f"{kind} (*{'' if may_overlap else 'restrict '}{name}){rows}"
        kernel.pointer(declaration, f"{pool} + {below} + {kernel.by_round(offsets)}")
        arrays.append(Array(name, rank, width if is_flat else ""))
    return arrays
