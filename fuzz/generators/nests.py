"""Loop nests. Most are regular or have one oddity, since a guard fails at the edge of what it admits."""

from collections.abc import Sequence

from fuzz.generators import statements
from fuzz.generators.arrays import DISTINCT, PLACEMENTS, Array, make_arrays
from fuzz.generators.headers import Header, bound, odd_header, plain_header
from fuzz.generators.kernel import DOUBLE, FLOAT, I32, INTEGERS, REALS, U32, U64, Kernel

ODDITIES = {
    "header": 4,
    "memory": 2,
    "subscript": 1,
    "reduction": 3,
    "irregular": 2,
    "imperfect": 2,
    "guard": 1.5,
    "snapshot": 0.7,
}
# A stencil's reach, and the element that a wide access needs.
MARGIN = 3


class Nest:
    def __init__(self, kernel: Kernel):
        chance = kernel.chance
        self.kernel = kernel
        self.oddities = chance.choices(
            list(ODDITIES), list(ODDITIES.values()), k=chance.choice((0, 0, 1, 1, 1, 1, 1, 2, 3))
        )
        self.indices = ["i", "j", "k"][: chance.choice((2, 2, 2, 2, 3))]
        # LLVM's own analysis gives up on most symbolic bounds.
        self.symbolic = kernel.maybe(0.2)
        self.size = chance.choice(self.sizes())
        self.extent = self.size * (2 if "subscript" in self.oddities else 1) + MARGIN
        real = kernel.maybe(0.2) and not kernel.setting.finite
        self.type = chance.choice(REALS if real else INTEGERS)
        ranks = [2, *chance.choices((1, 2, 2, 3 if self.size < 20 else 2), k=chance.randint(1, 2))]
        placement = chance.choice(PLACEMENTS if "memory" in self.oddities else DISTINCT)
        self.arrays = make_arrays(kernel, self.type, ranks, self.extent, placement)
        self.orders = {array: chance.sample(self.indices, array.rank) for array in self.arrays}
        # Otherwise nothing that is written is read elsewhere, and only an oddity forbids reordering.
        self.is_stencil = kernel.maybe(0.15 if self.oddities else 0.8)

    def sizes(self) -> Sequence[int]:
        """LLVM unrolls a short loop of fixed length before any pass could reorder it."""
        if len(self.indices) == 3:
            return (9, 14) if self.symbolic else (47, 56)
        # The largest is negative as a signed byte.
        return (64, 134) if self.oddities == ["header"] else (61, 64, 70)

    def subscript(self, index: str, visible: Sequence[str]) -> str:
        kernel = self.kernel
        if index not in visible:
            return kernel.pick("0", "1", visible[-1])
        if "subscript" in self.oddities and kernel.maybe(0.35):
            other = kernel.pick(*visible)
            top = self.size - 1
            forms = (
                f"2 * {index}",
                f"{index} + {other}",
                f"{top} - {index}",
                f"{index} / 2",
                f"{index} & 7",
                "1",
            )
            return kernel.pick(*forms, f"{top} + {index} - {other}", other)
        return index + (
            kernel.pick("", " + 1", " + 1", " + 2") if self.is_stencil or "memory" in self.oddities else ""
        )

    def element(self, array: Array, visible: Sequence[str]) -> str:
        order = self.orders[array]
        if self.is_stencil and self.kernel.maybe(0.15):
            order = order[::-1]
        return array.at([self.subscript(index, visible) for index in order])

    def body(self, depth: int, extras: Sequence[str]) -> statements.Body:
        kernel, visible = self.kernel, self.indices[:depth]
        sources = [self.arrays[0], *self.arrays] if self.is_stencil else self.arrays[1:]
        return statements.Body(
            kernel,
            self.type,
            self.extent,
            visible,
            read=lambda: self.element(kernel.chance.choice(sources), visible),
            place=lambda: self.element(self.arrays[0 if kernel.maybe(0.85) else 1], visible),
            subscripts=lambda rank: kernel.chance.sample(visible, rank),
            extras=extras,
        )

    def headers(self) -> list[Header]:
        kernel = self.kernel
        odd = {kernel.pick(*self.indices, self.indices[-1]) for _ in range(self.oddities.count("header"))}
        headers = []
        for level, index in enumerate(self.indices):
            if index in odd:
                outer = kernel.pick(*self.indices[:level]) if level else bound(kernel, self.size - 1)
                headers.append(odd_header(kernel, index, outer, self.size))
            else:
                headers.append(plain_header(kernel, index, self.size, self.symbolic))
        return headers

    def text(self) -> str:
        kernel, chance, depth = self.kernel, self.kernel.chance, len(self.indices)
        headers = self.headers()
        extras = [header.extra for header in headers if header.extra]
        inner = self.body(depth, extras)
        kinds = [chance.choice(statements.REDUCTIONS) for _ in range(self.oddities.count("reduction"))]
        kinds += [chance.choice(statements.IRREGULAR) for _ in range(self.oddities.count("irregular"))]
        kinds += [statements.update] * chance.choice((0, 0, 0, 1) if kinds else (1, 1, 1, 1, 2))
        lines = [kind(inner) for kind in chance.sample(kinds, len(kinds))]
        lines += [f"{inner.place()} = {extra};" for extra in extras if kernel.maybe(0.6)]
        before: list[str] = []
        after: list[str] = []
        outer = self.body(depth - 1, ())
        if "snapshot" in self.oddities:
            total = kernel.result(self.type.wide, 0)
            before.append(f"{self.type.wide} start = {total};")
            lines = [f"{total} += {inner.read()};", f"{inner.place()} = start;"]
        if "imperfect" in self.oddities:
            if kernel.maybe(0.5):
                before.append(f"{self.type.wide} row = {kernel.pick('0', outer.read())};")
                lines = lines[: chance.randint(0, 1)] + [f"row += {inner.value()};"]
                after.append(f"{outer.place()} = row;")
            else:
                chance.choice((before, after)).append(statements.update(outer))
        guard = ""
        if "guard" in self.oddities:
            index = kernel.pick(*outer.indices)
            if kernel.maybe(0.3):
                lines.append(f"if ({inner.condition()}) break;")
            else:
                guard = (
                    f"if ({kernel.pick(f'{index} != 0', f'{index} & 1', f'{index} > 3', outer.condition())}) "
                )
        opening = [header.text + " {" for header in headers]
        return kernel.c_text(
            [*opening[:-1], *before, guard + opening[-1], *lines, "}", *after, "}" * (depth - 1)]
        )


def nest(kernel: Kernel) -> str:
    return Nest(kernel).text()


def product(kernel: Kernel) -> str:
    """Polly replaces these with a tiled product of its own."""
    chance = kernel.chance
    kind = chance.choice((U32, U64, I32) if kernel.setting.finite else (U32, U64, FLOAT, DOUBLE, DOUBLE))
    size, symbolic = chance.choice((33, 40)), kernel.maybe(0.5)
    placement = chance.choice((*DISTINCT, *DISTINCT, *PLACEMENTS))
    c, a, b = make_arrays(kernel, kind, [2, 2, 2], size, placement)
    if kernel.maybe(0.1):
        a = c
    loops = {index: plain_header(kernel, index, size, symbolic).text for index in "ijk"}
    scale = kernel.pick("", "", f" * ({kind}){'0.01' if kind.is_real else '3'}")
    term = (
        f"({kind.wide}){a.at(kernel.pick('ik', 'ik', 'ki'))}{scale} * {b.at(kernel.pick('kj', 'kj', 'jk'))}"
    )
    target = c.at("ij")
    if kernel.maybe(0.5):
        return kernel.c_text([*(loops[index] for index in chance.sample("ijk", 3)), f"{target} += {term};"])
    if kernel.maybe(0.5):
        middle = [f"{target} {kernel.pick('= 0', '/= 2')};", f"{loops['k']} {target} += {term};"]
    else:
        middle = [f"{kind.wide} sum = 0;", f"{loops['k']} sum += {term};", f"{target} = sum;"]
    return kernel.c_text([loops["i"], loops["j"] + " {", *middle, "}"])
