"""Single loops and straight-line code, over arrays that may overlap."""

from fuzz.generators import statements
from fuzz.generators.arrays import make_arrays
from fuzz.generators.headers import bound, odd_header, plain_header
from fuzz.generators.integers import integer
from fuzz.generators.kernel import I8, I16, I32, INTEGERS, REALS, U8, U16, U32, Kernel

REACH = 9


def loop(kernel: Kernel) -> str:
    chance = kernel.chance
    size, stride = chance.choice((7, 16, 33, 100, 131)), chance.choice((1, 1, 1, 1, 2, 3, 4))
    extent = size * stride + REACH
    kind = chance.choice(REALS if kernel.maybe(0.2) and not kernel.setting.finite else INTEGERS)
    placement = kernel.pick("global", "restrict", "pointer", "pointer")
    arrays = make_arrays(kernel, kind, [1] * chance.randint(2, 3), extent, placement)
    sources = list(arrays)
    if not kind.is_real and kernel.maybe(0.3):
        sources += make_arrays(kernel, chance.choice(INTEGERS), [1], extent, "restrict")
    forms = ["i"] * 4 if stride == 1 else [f"{stride} * i + {offset}" for offset in range(stride)]
    for _ in range(chance.choice((0, 0, 1, 2))):
        forms.append(odd_subscript(kernel, size, stride))
    if kernel.maybe(0.3):
        header = odd_header(kernel, "i", bound(kernel, size - 1), size)
    else:
        header = plain_header(kernel, "i", size, symbolic=kernel.maybe(0.6))
    body = statements.Body(
        kernel,
        kind,
        extent,
        ["i"],
        read=lambda: chance.choice(sources).at([chance.choice(forms)]),
        place=lambda: chance.choice(arrays[:2]).at([chance.choice(forms)]),
        subscripts=lambda _: ["i"],
        extras=[header.extra] if header.extra else [],
    )
    kinds = (statements.update,) * 7 + statements.REDUCTIONS + statements.IRREGULAR + (compaction,)
    lines = [chance.choice(kinds)(body) for _ in range(chance.choice((1, 1, 2, 2, 3)))]
    return kernel.c_text([header.text + " {", *lines, "}"])


def odd_subscript(kernel: Kernel, size: int, stride: int) -> str:
    return kernel.make_one(
        lambda: f"i + {kernel.chance.randrange(1, REACH)}",
        lambda: f"i + {kernel.scalar('int', range(REACH))}",
        lambda: f"{size - 1} - i",
        lambda: f"i * {kernel.scalar('int', [stride, 1, 0])}",
        lambda: f"{size - 1} + (long)i * {kernel.scalar('int', [-1, 0])}",
        lambda: f"(unsigned char)(i + 250) % {size}",
        lambda: "i / 2",
        lambda: "3",
    )


def compaction(body: statements.Body) -> str:
    return f"if ({body.condition()}) {body.table()}[{body.kernel.result(I32, 0)}++] = {body.value()};"


def search(kernel: Kernel) -> str:
    """LLVM vectorizes these only where it knows that the whole array can be read."""
    kind, size = kernel.chance.choice(INTEGERS), kernel.chance.choice((64, 100, 256))
    first, second = kernel.global_array(kind, [size]), kernel.global_array(kind, [size])
    wanted = kernel.scalar(kind, [0, 0, 3, 77])
    test = kernel.pick(
        f"{first}[i] == {wanted}", f"{first}[i] != {second}[i]", f"{first}[i] + 1ull < {second}[i]"
    )
    found = f"{kernel.result(I32, -1)} = {kernel.pick('i', 'i', '1', f'{second}[i]')};"
    header = plain_header(kernel, "i", size, symbolic=kernel.maybe(0.2))
    return kernel.c_text([header.text, f"if ({test}) {{ {found} break; }}"])


def narrow_sum(kernel: Kernel) -> str:
    """Signed arithmetic that cannot overflow, in the shapes that have instructions of their own."""
    size = kernel.chance.choice((16, 64, 100))
    a = kernel.vector(kernel.chance.choice((U8, I8, I16, U16)), size)
    b = kernel.vector(kernel.chance.choice((U8, I8)), size)
    term = kernel.pick(
        f"{a}[i] * {b}[i]", f"__builtin_abs({a}[i] - {b}[i])", f"{a}[i] > {b}[i]", f"{a}[i] / 3 - {b}[i]"
    )
    header = plain_header(kernel, "i", size, symbolic=kernel.maybe(0.5))
    return kernel.c_text([header.text, f"{kernel.result(I32, 0)} += {term};"])


def lanes(kernel: Kernel) -> str:
    """Nearly the same statement for each of several elements, for SLP."""
    chance = kernel.chance
    kind, count = chance.choice(INTEGERS), chance.choice((2, 3, 4, 4, 6, 8))
    out, *inputs = make_arrays(
        kernel, kind, [1, 1, 1], 2 * count, kernel.pick("restrict", "restrict", "pointer")
    )

    def leaf() -> str:
        return chance.choice(inputs).at(
            [kernel.pick("@", "@", "@", "@ ^ 1", "2 * @", f"{count - 1} - @", "0")]
        )

    shared = integer(kernel, kind, leaf, chance.randint(1, 2))
    values = [shared if kernel.maybe(0.85) else integer(kernel, kind, leaf, 1) for _ in range(count)]
    lines = [f"{kind.wide} t{lane} = {value.replace('@', str(lane))};" for lane, value in enumerate(values)]
    if kernel.maybe(0.3):
        terms = kernel.pick(" + ", " ^ ", " | ").join(f"t{lane}" for lane in range(count))
        return kernel.c_text([*lines, f"{kernel.result(kind.wide, 0)} = {terms};"])
    return kernel.c_text([*lines, *(f"{out.at([str(lane)])} = t{lane};" for lane in range(count))])


def vectors(kernel: Kernel) -> str:
    """Widening, shuffling and narrowing of explicit vectors, for VectorCombine."""
    chance = kernel.chance
    kind, count = chance.choice((U8, U16)), chance.choice((4, 8, 16))
    narrow, wide = kernel.symbol("Narrow"), kernel.symbol("Wide")
    kernel.declarations += [
        f"typedef {element} {name} __attribute__((ext_vector_type({count})));"
        for element, name in ((kind, narrow), (U32, wide))
    ]
    a, b, out = (kernel.vector(kind, count) for _ in range(3))
    lines = [
        f"{wide} {name} = __builtin_convertvector(*({narrow} *){data}, {wide});"
        for name, data in (("x", a), ("y", b))
    ]
    for _ in range(chance.randint(1, 3)):
        order = ", ".join(str(chance.randrange(2 * count)) for _ in range(count))
        shift, lane = chance.randint(1, 12), chance.randrange(count)
        steps = (
            f"x >> {shift}",
            f"x >> (y & {shift})",
            "x & y",
            "x | 300",
            "x ^ y",
            "x + y",
            f"x * y[{lane}]",
        )
        lines.append(f"x = {kernel.pick(*steps, f'__builtin_shufflevector(x, y, {order})')};")
    return kernel.c_text([*lines, f"*({narrow} *){out} = __builtin_convertvector(x, {narrow});"])
