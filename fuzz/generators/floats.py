"""Floating-point kernels, in which unrolling, peeling or inlining would show LLVM a constant or a product."""

from collections.abc import Callable

from fuzz.generators.headers import plain_header
from fuzz.generators.kernel import Kernel
from fuzz.generators.reals import CONSTANTS, EXPONENTS, Real, Reals

PRAGMAS = (
    "STDC FP_CONTRACT OFF",
    "clang fp contract(fast)",
    "clang fp contract(on)",
    "clang fp reassociate(on)",
)


def pragma(kernel: Kernel) -> str:
    return f"#pragma {kernel.pick(*PRAGMAS)}\n" if kernel.maybe(0.1) else ""


def one_of(kernel: Kernel, *texts: str) -> Callable[[], Real]:
    return lambda: Real(kernel.pick(*texts))


def inputs(reals: Reals, size: int) -> list[str]:
    """Values for iteration i, some of which are constants once i is."""
    kernel, kind = reals.kernel, reals.type
    values = [f"{kernel.vector(kind, size)}[i]", kernel.scalar(kind, CONSTANTS), f"({kind})i"]
    if kernel.maybe(0.4):
        table = kernel.symbol("table")
        entries = ", ".join(reals.constant() for _ in range(8))
        kernel.declarations.append(f"static const {kind} {table}[8] = {{{entries}}};")
        values.append(f"{table}[i & 7]")
    return values + kernel.chance.choices(values, k=2)


def grid(kernel: Kernel) -> str:
    reals, size = Reals(kernel), kernel.chance.choice((8, 12, 24, 40, 64, 100, 100, 128))
    out, values = kernel.vector(reals.type, size), inputs(reals, size)
    lines = []
    if kernel.maybe(0.3):
        # The first iteration has a constant here, and the others a product.
        last = kernel.result(reals.type, reals.constant())
        lines.append(f"{last} = {values[0]} * {reals.constant()};")
        values += [last, last]
    value = reals.expression(one_of(kernel, *values), kernel.chance.choice((1, 1, 2))).text
    if kernel.maybe(0.4):
        known = reals.expression(one_of(kernel, f"({reals.type})i"), kernel.chance.randint(0, 1)).text
        value = f"{known} * {reals.constant()} + {kernel.pick(value, values[0])}"
    header = plain_header(kernel, "i", size, symbolic=kernel.maybe(0.15))
    kernel.prologue.insert(0, pragma(kernel))
    return kernel.c_text([header.text + " {", f"{out}[i] = {value};", *lines, "}"])


def reduction(kernel: Kernel) -> str:
    reals, size = Reals(kernel), kernel.chance.choice((4, 16, 37, 100))
    values = [*inputs(reals, size), f"{kernel.vector(reals.type, size)}[i]"]
    term = reals.expression(one_of(kernel, *values), kernel.chance.randint(0, 2)).text
    total = kernel.result(reals.type, kernel.pick("0", "-0.0", "1"))
    steps = [
        f"{total} += {term};",
        f"{total} += {values[0]} * {values[-1]};",
        f"{total} = {total} * ({reals.type})0.7 + {term};",
        f"if ({values[0]} > 0) {total} -= {term};",
        f"{total} = {term} > {total} ? {term} : {total};",
    ]
    if kernel.setting.has_libm:
        suffix = "f" if reals.type.bits == 32 else ""
        steps.append(f"{total} = __builtin_{kernel.pick('fmin', 'fmax')}{suffix}({total}, {values[0]});")
    hint = "#pragma clang loop vectorize(enable)" if kernel.maybe(0.08) else ""
    header = plain_header(kernel, "i", size, symbolic=kernel.maybe(0.5))
    kernel.prologue.insert(0, pragma(kernel))
    return kernel.c_text([hint, header.text, kernel.pick(*steps)])


def calls(kernel: Kernel) -> str:
    reals, size, chance = Reals(kernel), 64, kernel.chance
    kind = reals.type
    value = reals.expression(one_of(kernel, "x", "y", "z"), chance.choice((1, 1, 2)), exponent="e").text
    folded = reals.expression(one_of(kernel, "y", "z"), 1, exponent="e").text
    # The caller mostly passes constants for y and z, and may add to the result.
    value = kernel.pick(value, "y * z + x", f"y * z + {value}", f"x + {folded}", f"x * {value}")
    parameters = [(kind, name) for name in "xyze"]
    helper = kernel.helper(kind, parameters, f"{pragma(kernel)}{kernel.ballast()}return {value};")
    out, data = kernel.vector(kind, size), f"{kernel.vector(kind, size)}[i]"

    def call() -> str:
        arguments = [
            data,
            *(reals.constant() if kernel.maybe(0.85) else f"{data} * {data}" for _ in range(2)),
        ]
        if kernel.maybe(0.2):
            chance.shuffle(arguments)
        return f"{helper}({', '.join(arguments)}, {reals.constant(EXPONENTS)})"

    result = kernel.pick(call(), f"{call()} + {data}", f"{call()} - {call()}")
    return kernel.c_text([plain_header(kernel, "i", size, symbolic=True).text, f"{out}[i] = {result};"])


def stages(kernel: Kernel) -> str:
    """Products and sums in two loops, which meet only once both are unrolled."""
    reals, size = Reals(kernel), kernel.chance.choice((8, 20, 48, 72))
    out, values = kernel.vector(reals.type, size), inputs(reals, size)
    header = f"for (int i = 0; i < {size}; i++)"
    first = reals.expression(one_of(kernel, *values), 1).text
    lines = [f"{reals.type} t[{size}];", f"{header} t[i] = {first} * {reals.constant()};"]
    return kernel.c_text(
        [*lines, f"{header} {out}[i] = t[{kernel.pick('i', f'{size - 1} - i')}] + {kernel.pick(*values)};"]
    )


def lanes(kernel: Kernel) -> str:
    """Straight-line code: the same in each lane, complex products, or a dot product."""
    reals, count = Reals(kernel), kernel.chance.choice((2, 3, 4, 4, 8))
    out, a, b = (kernel.vector(reals.type, 2 * count) for _ in range(3))
    value = reals.expression(one_of(kernel, f"{a}[@]", f"{b}[@]", f"{b}[@ ^ 1]", f"{a}[0]"), 2).text
    complex_product = (
        f"{out}[2 * @] = {a}[2 * @] * {b}[2 * @] - {a}[2 * @ + 1] * {b}[2 * @ + 1];\n"
        f"{out}[2 * @ + 1] = {a}[2 * @] * {b}[2 * @ + 1] + {a}[2 * @ + 1] * {b}[2 * @];"
    )
    total = kernel.result(reals.type, 0)
    line = kernel.pick(
        f"{out}[@] = {value};", f"{total} += {value};", complex_product, f"{total} += {a}[@] * {b}[@];"
    )
    kernel.prologue.insert(0, pragma(kernel))
    return kernel.c_text([line.replace("@", str(lane)) for lane in range(count)])
