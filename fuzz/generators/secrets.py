"""Kernels that handle a secret by mask arithmetic alone: no `if`, `?:`, `&&` or index depends on that."""

from collections.abc import Callable

from fuzz.generators.kernel import DOUBLE, FLOAT, I32, I64, U8, U32, U64, Kernel

SIZE = 32
ODD = "0x9e3779b1u"


class Masks:
    def __init__(self, kernel: Kernel):
        self.kernel = kernel
        self.type = kernel.chance.choice((U32, U64))
        self.signed = I32 if self.type == U32 else I64
        self.top = self.type.bits - 1
        self.key = kernel.vector(self.type, SIZE, secret=True)
        # Only b stays public in the kernels that branch on it.
        self.a, self.b = kernel.vector(self.type, SIZE), kernel.vector(self.type, SIZE)
        end = (
            kernel.scalar("int", [SIZE, SIZE - 1, 9])
            if kernel.maybe(0.7)
            else kernel.pick("4", "16", str(SIZE))
        )
        self.loop = f"for (int i = 0; i < {end}; i++)"

    def _wrapped(self, form: str, x: str, y: str) -> str:
        """Written in place, or in a helper that a plan may have inlined or not."""
        kernel, kind = self.kernel, self.type
        if kernel.maybe(0.6):
            return f"({form.format(x=f'(({kind}){x})', y=f'(({kind}){y})')})"
        helper = kernel.helper(
            kind, [(kind, "x"), (kind, "y")], f"{kernel.ballast()}return {form.format(x='x', y='y')};"
        )
        return f"{helper}({x}, {y})"

    def of_bit(self, value: str, position: str = "0") -> str:
        bit = f"({{x}} >> ({{y}} & {self.top}) & 1)"
        spread = f"({self.type})(({self.signed})({{x}} << ({{y}} & {self.top})) >> {self.top})"
        return self._wrapped(
            self.kernel.pick(f"-{bit}", f"{bit} - 1", f"~({bit} - 1)", spread), value, position
        )

    def equal(self, x: str, y: str) -> str:
        by_bits = f"((({{x}} ^ {{y}}) | -({{x}} ^ {{y}})) >> {self.top}) - 1"
        return self._wrapped(self.kernel.pick(f"-({self.type})({{x}} == {{y}})", by_bits), x, y)

    def less(self, x: str, y: str) -> str:
        by_bits = f"-(({{x}} ^ (({{x}} ^ {{y}}) | (({{x}} - {{y}}) ^ {{y}}))) >> {self.top})"
        return self._wrapped(self.kernel.pick(f"-({self.type})({{x}} < {{y}})", by_bits), x, y)

    def any(self, value: str) -> str:
        return self.kernel.make_one(
            lambda: self.of_bit(value), lambda: self.equal(value, "3"), lambda: self.less(value, "2")
        )

    def choose(self, x: str, y: str) -> str:
        """By the mask m."""
        forms = ("({x} & m) | ({y} & ~m)", "{y} ^ (({x} ^ {y}) & m)", "{y} + (({x} - {y}) & m)")
        return self.kernel.pick(*forms, "{x} * (m & 1) + {y} * (1 - (m & 1))").format(x=f"({x})", y=f"({y})")

    def each(self, mask: str, *lines: str) -> list[str]:
        """Some loops also have a branch on public data, which LLVM may merge with the mask."""
        kernel, work = self.kernel, " ".join(lines)
        if kernel.maybe(0.35):
            test = kernel.pick(f"{self.b}[i] & 2", f"{self.b}[i] > {self.b}[{SIZE - 1} - i]", "i % 3")
            other = kernel.result(self.type, 1)
            step = f"{other} += {kernel.pick('i', f'({other} * 5 ^ i) >> 3', 'm & 9')};"
            work = kernel.pick(
                f"if ({test}) {{ {work} }}",
                f"if ({test}) {{ {work} }} else {step}",
                f"{work} if ({test}) {step}",
            )
        return [self.loop + " {", f"{self.type} m = {mask};", work, "}"]


def select(s: Masks) -> list[str]:
    costly = s.kernel.pick(f"{s.a}[i]", f"{s.a}[i] * {s.a}[i] * {ODD}", f"{s.a}[i] / ({s.b}[i] | 1)")
    return s.each(s.any(f"{s.key}[i]"), f"{s.a}[i] = {s.choose(costly, f'{s.b}[i]')};")


def swap(s: Masks) -> list[str]:
    """The mask is the same in every iteration, so the loop could be unswitched on it."""
    step = f"{s.type} t = ({s.a}[i] ^ {s.b}[i]) & m; {s.a}[i] ^= t; {s.b}[i] ^= t;"
    return [f"{s.type} m = {s.any(f'{s.key}[0]')};", f"{s.loop} {{ {step} }}"]


def invariant(s: Masks) -> list[str]:
    kernel = s.kernel
    secret = kernel.fresh("x")
    kernel.prologue.append(f"{s.type} {secret} = {s.key}[0];")
    return s.each(s.any(secret), f"{s.a}[i] = {s.choose(f'{s.b}[i] * {ODD}', f'{s.a}[i]')};")


def scan(s: Masks) -> list[str]:
    found = s.kernel.result(s.type, 0)
    step = s.kernel.pick(f"{found} |= {s.a}[i] & m;", f"{found} = {s.choose(f'{s.a}[i]', found)};")
    return [f"{s.type} wanted = {s.key}[0] % {SIZE};", *s.each(s.equal("i", "wanted"), step)]


def ladder(s: Masks) -> list[str]:
    r = s.kernel.result(s.type, 3)
    return s.each(
        s.of_bit(f"{s.key}[0]", "i"), f"{s.type} t = {r} * {r} + i;", f"{r} = {s.choose(f't * {ODD}', 't')};"
    )


def optional(s: Masks) -> list[str]:
    """Public data decides whether the bit is a constant or the secret's."""
    r, word = s.kernel.result(s.type, 1), s.kernel.pick("word & 1", "(word ^ i) < 1000000000", "word == 3")
    lines = [
        f"{s.type} word = {s.key}[i], bit = {s.kernel.pick('0', '1')};",
        f"if ({s.b}[i] & 2) bit = {word};",
    ]
    return [
        s.loop + " {",
        *lines,
        f"{s.type} m = -bit;",
        f"{r} = {s.choose(f'{r} * {r} + 1', f'{r} ^ 5')};",
        "}",
    ]


def extreme(s: Masks) -> list[str]:
    best, x = s.kernel.result(s.type, 2), f"{s.key}[i]"
    return s.each(s.less(*s.kernel.chance.sample((best, x), 2)), f"{best} = {s.choose(x, best)};")


def absolute(s: Masks) -> list[str]:
    total, x = s.kernel.result(s.type, 0), f"{s.key}[i]"
    return s.each(f"({s.type})(({s.signed}){x} >> {s.top})", f"{total} = {total} * 3 + (({x} ^ m) - m);")


def modular(s: Masks) -> list[str]:
    r = s.kernel.result(s.type, 1)
    step = f"{r} += {s.key}[i] & 0xfff; {s.type} m = {s.less(r, '3329')}; {r} -= 3329 & ~m;"
    return [f"{s.loop} {{ {step} }}"]


def float_bits(s: Masks) -> list[str]:
    real = FLOAT if s.type == U32 else DOUBLE
    data, total = s.kernel.vector(real, SIZE), s.kernel.result(real, 1)
    x, y = (
        f"__builtin_bit_cast({s.type}, {each})"
        for each in (f"{total} + {data}[i]", s.kernel.pick(total, f"{data}[i]"))
    )
    mixed = s.kernel.pick(f"({x} & m) | ({y} & ~m)", f"{x} & m", f"{x} ^ (m << {s.top})")
    return s.each(s.any(f"{s.key}[i]"), f"{total} = __builtin_bit_cast({real}, {mixed});")


def multiply(s: Masks) -> list[str]:
    r = s.kernel.result(s.type, 0)
    return [s.loop, f"{r} = ({r} << 1) ^ {s.a}[i] * ({s.key}[{s.kernel.pick('0', 'i')}] >> (i & 7) & 1);"]


def crc(s: Masks) -> list[str]:
    r, message = s.kernel.result(s.type, "-1"), s.kernel.vector(U8, SIZE, secret=True)
    step = f"{r} = ({r} >> 1) ^ (0xedb88320u & {s.of_bit(r)});"
    return [s.loop + " {", f"{r} ^= {message}[i];", f"for (int bit = 0; bit < 8; bit++) {step}", "}"]


def straight(s: Masks) -> list[str]:
    lines = [
        f"{s.a}[{i}] = {s.choose(f'{s.b}[{i}]', f'{s.a}[{i}]')};"
        for i in range(s.kernel.chance.choice((1, 2, 4)))
    ]
    return [f"{s.type} m = {s.any(f'{s.key}[0]')};", *lines]


SHAPES: tuple[Callable[[Masks], list[str]], ...] = (
    *(select, swap, invariant, scan, ladder, optional, extreme),
    *(absolute, modular, float_bits, multiply, crc, straight),
)


def secret(kernel: Kernel) -> str:
    return kernel.c_text(kernel.chance.choice(SHAPES)(Masks(kernel)))
