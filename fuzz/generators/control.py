"""Branchy code: state machines, tests of settings, short copies, and calls with constants."""

from collections.abc import Callable

from fuzz.generators.kernel import I32, U8, U32, U64, Kernel

LENGTH = 96


def step(kernel: Kernel, total: str, table: str) -> str:
    """A statement on the element `c`."""
    number = kernel.chance.randrange(1, 30)
    return kernel.pick(
        f"{total} = {total} * {number} + c;",
        f"{total} ^= {total} >> {number} ^ i;",
        f"{total} += {total} / (c | 1);",
        f"{total} = {total} << {number} | (c + 0ull) >> 3;",
        f"{table}[c % 8] += {total};",
        f"{table}[{number % 7}] = c; {table}[{number % 7 + 1}] = {number};",
        f"{total} -= {table}[i % 8];",
        "",
    )


def test(kernel: Kernel, total: str) -> str:
    def one() -> str:
        number = kernel.chance.randrange(2, 200)
        return kernel.pick(f"c < {number}", f"c % {number % 5 + 2} == 0", f"({total} & {number}) != 0")

    return kernel.pick(one(), one(), f"({one()}) {kernel.pick('&&', '||', '&', '|')} ({one()})")


def machine(kernel: Kernel) -> str:
    chance = kernel.chance
    text, table = kernel.vector(U8, LENGTH), kernel.global_array(U32, [8])
    total, count = kernel.result(U64, 1), chance.choice((3, 4, 6, 9, 20))
    state = kernel.result(chance.choice((I32, I32, U8, U64)), kernel.pick("0", kernel.scalar(I32, range(count))))

    def target() -> str:
        return kernel.pick(*[str(chance.randrange(count))] * 6, f"c % {count}", state)

    def transition() -> str:
        return kernel.pick(
            f"{state} = {target()};",
            f"if ({test(kernel, total)}) {state} = {target()};",
            f"{state} = {test(kernel, total)} ? {target()} : {target()};",
            f"if ({test(kernel, total)}) {{ {step(kernel, total, table)} {state} = {target()}; continue; }}",
            f"while (i < {LENGTH - 1} && {text}[i + 1] % 3 == 0) i++;",
            "if (c == 255) goto done;",
        )

    lines = [f"for (unsigned i = 0; i < {kernel.scalar(U32, [LENGTH, 1, 0, 40])}; i++) {{"]
    lines += [f"unsigned c = {text}[i];", step(kernel, total, table), f"switch ({state}) {{"]
    for number in range(count):
        label = "default" if number == count - 1 and kernel.maybe(0.3) else f"case {number}"
        body = " ".join(transition() for _ in range(chance.choice((0, 1, 1, 2, 3))))
        lines.append(f"{label}: {step(kernel, total, table)} {body} {'break;' if kernel.maybe(0.85) else ';'}")
    return kernel.c_text([*lines, "}", kernel.pick("", step(kernel, total, table)), "}", "done:;"])


def settings(kernel: Kernel) -> str:
    """A loop with tests that it does not change, and a variable that trails its counter."""
    chance = kernel.chance
    text, table = kernel.vector(U8, LENGTH), kernel.global_array(U32, [8])
    total, length = kernel.result(U64, 1), kernel.scalar(U32, [LENGTH, 1, 2, 33])
    lines = [f"for (unsigned i = 0, before = {length} - 1; i < {length}; before = i++) {{"]
    lines.append(f"unsigned c = {text}[i] + {text}[{kernel.pick('before', 'i')}];")
    for _ in range(chance.choice((0, 0, 3, 6))):
        setting = f"{kernel.scalar(I32, range(3))} == 1"
        joined = f"({setting}) {kernel.pick('&&', '&', '|')} ({test(kernel, total)})"
        work = " ".join(step(kernel, total, table) for _ in range(3))
        lines.append(f"if ({kernel.pick(setting, setting, joined)}) {{ {work} }}")
    return kernel.c_text([*lines, f"{total} += c;", "}"])


def copies(kernel: Kernel) -> str:
    source, target = kernel.vector(U8, LENGTH + 8), kernel.vector(U8, 8 * LENGTH)
    used = kernel.result(U64, 0)
    value = kernel.pick(f"{source}[i + j]", f"{source}[i + j]", "0")
    return kernel.c_text(
        [
            f"for (unsigned long i = 0; i < {LENGTH}; i++) {{",
            f"unsigned long count = {source}[i] % 8;",
            f"for (unsigned long j = 0; j < count; j++) {target}[{used} + j] = {value};",
            f"{used} += count; }}",
        ]
    )


def constants(kernel: Kernel) -> str:
    chance = kernel.chance
    text, table, total = kernel.vector(U8, LENGTH), kernel.global_array(U32, [8]), kernel.result(U64, 1)
    name = kernel.symbol("helper")
    again = kernel.pick("", f"if (n > 50) sum += {name}(text, n / 2, base, {kernel.pick('mode', '1')});")
    kernel.declarations.append(
        f"__attribute__((noinline)) {kernel.pick('static', 'static', '')} unsigned long long "
        f"{name}(const unsigned char *text, unsigned n, unsigned base, int mode) {{\n"
        "unsigned long long sum = 0; unsigned last[4] = {0};\n"
        "for (unsigned i = 0; i < n; i++) { unsigned c = text[i] % base + last[text[i] % 4]++;\n"
        f"switch (mode) {{ case 0: {step(kernel, 'sum', table)} break; case 1: {step(kernel, 'sum', table)} }}\n"
        f"sum += c; }} {again} return sum; }}"
    )

    def argument(values: list[int]) -> str:
        return str(chance.choice(values)) if kernel.maybe(0.8) else kernel.scalar(I32, values)

    calls = [
        f"{total} += {name}({text}, {argument([LENGTH, 7, 0])}, {argument([10, 16, 3])}, {argument([0, 1, 2])});"
        for _ in range(chance.randint(2, 4))
    ]
    return kernel.c_text(calls)


SHAPES: tuple[Callable[[Kernel], str], ...] = (machine,) * 4 + (settings, settings, copies, constants, constants)
