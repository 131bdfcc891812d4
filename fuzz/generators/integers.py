"""Integer expressions, in an unsigned type so that nothing overflows."""

from collections.abc import Callable

from fuzz.generators.kernel import I32, I64, U32, Kernel, Type

COMMON = ("{a} + {b}", "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} ^ {b}", "{a} * 3 + {b}", "{a} * {c} + {b}")
RARE = (
    "{a} & {b}",
    "{a} | {b}",
    "({a} >> {shift}) ^ {b}",
    "({a} << {shift}) + {b}",
    "{a} >> ({b} & 7)",
    "({U})(({S}){a} >> {shift}) - {b}",
    "({a} + {b} + 1) >> 1",
    "{a} < {b} ? {a} : {b}",
    "({S}){a} > ({S}){b} ? {a} : {b}",
    "{a} > {b} ? {a} - {b} : {b} - {a}",
    "{a} + {b} > 255 ? 255 : {a} + {b}",
    "{a} & 1 ? {b} * {c} : {b} + 1",
    "({U})((unsigned){a} % {c}) + {b}",
    "({U})((unsigned){b} ? (unsigned){a} / (unsigned){b} : 7)",
    "({U})__builtin_rotateleft32({a}, {shift}) + {b}",
    "({U})__builtin_popcount({a}) + {b}",
    "({U})(unsigned char){a} * (unsigned short){b}",
)


def integer(kernel: Kernel, kind: Type, leaf: Callable[[], str], depth: int) -> str:
    """Of the type kind.wide."""
    wide = kind.wide
    if depth == 0:
        return f"({wide}){leaf()}"
    form = kernel.chance.choice(RARE if kernel.maybe(0.35) else COMMON)
    text = form.format(
        a=integer(kernel, kind, leaf, depth - 1),
        b=integer(kernel, kind, leaf, kernel.chance.randrange(depth)),
        c=kernel.pick("5", "7", "31", "1000", "2654435761u"),
        shift=kernel.chance.randint(1, 15),
        U=wide,
        S=I32 if wide == U32 else I64,
    )
    return f"({text})"


def integer_helper(kernel: Kernel, kind: Type) -> str:
    """A function of two values, whose size is on either side of the inliner's threshold."""
    wide = kind.wide
    steps = [
        f"{'xy'[step % 2]} += {integer(kernel, kind, lambda: kernel.pick('x', 'y'), 1)};"
        for step in range(kernel.chance.choice((1, 2, 4, 24)))
    ]
    if kernel.maybe(0.15):
        steps.append("if (__builtin_constant_p(y)) x += 1;")
        steps.reverse()
    return kernel.helper(wide, [(wide, "x"), (wide, "y")], "\n".join([*steps, "return x ^ y;"]))
