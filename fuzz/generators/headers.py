"""Loop headers, whose index stays within 0 to size - 1."""

from dataclasses import dataclass

from fuzz.generators.kernel import Kernel

NARROW = ("unsigned char", "short", "unsigned short", "unsigned", "unsigned long")


@dataclass(frozen=True)
class Header:
    text: str
    # A second induction variable, to use as a value.
    extra: str = ""


def bound(kernel: Kernel, size: int, kind: str = "int") -> str:
    return kernel.scalar(kind, [size, size, size - 1, size - 3, size // 2 + 1, 3, 1, 0])


def plain_header(kernel: Kernel, index: str, size: int, symbolic: bool) -> Header:
    kind = kernel.pick("int", "int", "long")
    end = bound(kernel, size, kind) if symbolic else size
    return Header(f"for ({kind} {index} = {kernel.pick('0', '0', '0', '1')}; {index} < {end}; {index}++)")


def disguised_bound(kernel: Kernel, size: int) -> str:
    """Small, but made from values that change when taken as signed, or when not cut short."""
    ends = [size, size - 1, size // 2, 2]
    form = kernel.chance.randrange(5)
    if form == 0:
        wrapped = [each + 256 * kernel.chance.randint(-2, 2) for each in ends]
        return f"(unsigned char){kernel.scalar('int', wrapped)}"
    if form == 1:
        return f"(short){kernel.scalar('long long', [each + (1 << 31) for each in ends])}"
    if form == 2:
        kind, base = kernel.chance.choice(
            (("unsigned char", 255 - size), ("unsigned short", 61000), ("unsigned", 3 << 30))
        )
        return f"(int)({kernel.scalar(kind, [each + base for each in ends])} - {base})"
    first, second = bound(kernel, size, kernel.pick(*NARROW)), bound(kernel, size, kernel.pick(*NARROW))
    return f"(int)({first} {'>' if form == 3 else '<'} {second} ? {first} : {second})"


def odd_header(kernel: Kernel, index: str, outer: str, size: int) -> Header:
    """`outer` is the index of a loop around this one, or another value in the same range."""
    i, second = index, kernel.fresh("s")

    def end() -> str:
        return bound(kernel, size) if kernel.maybe(0.5) else str(size)

    def assumed() -> str:
        name = bound(kernel, size, kernel.pick("int", *NARROW))
        fact = kernel.pick(f"{name} <= {size}", f"{name} >= 0", f"(unsigned char){name} != 255")
        kernel.prologue.append(f"__builtin_assume({fact});")
        return name

    def step() -> str:
        return kernel.pick(outer, outer, "3", kernel.scalar("int", [2, -1, 0, 5]))

    text = kernel.make_one(
        lambda: f"int {i} = 0; {i} {kernel.pick('<', '<=')} {outer}; {i}++",
        lambda: f"int {i} = {outer}; {i} < {end()}; {i}++",
        lambda: f"long {i} = 0; ({i} < {outer}) {kernel.pick('&', '&&')} ({i} < {end()}); {i}++",
        lambda: f"long {i} = 0; ({i} < {outer}) & ({i} != {size - 8}); {i} += {kernel.pick('1', '2', '2')}",
        lambda: f"long {i} = 0; {i} != {bound(kernel, size, kernel.pick('unsigned char', *NARROW))}; {i}++",
        lambda: f"int {i} = 0; ({i} < {outer}) | ({i} < {size // 2}); {i}++",
        lambda: f"int {i} = 0; {i} * {i} < {end()} * {size // 2}; {i}++",
        lambda: f"int {i} = {end()} - 1; {i} >= 0; {i} -= {kernel.pick('1', '1', '2')}",
        lambda: f"unsigned {i} = {end()}; {i}-- > 0;",
        lambda: (
            f"int {i} = 0; {i} < {end()}; {i} += {kernel.pick('2', '3', kernel.scalar('int', [1, 2, 5]))}"
        ),
        lambda: f"{kernel.pick(*NARROW)} {i} = 0; {i} {kernel.pick('<', '!=')} {end()}; {i}++",
        lambda: f"{kernel.pick('int', 'short')} {i} = 0; {i} < {disguised_bound(kernel, size)}; {i}++",
        lambda: f"short {i} = {size} - {disguised_bound(kernel, size)}; {i} < {size}; {i}++",
        lambda: f"{kernel.pick('int', *NARROW)} {i} = 0; {i} < {assumed()}; {i}++",
        lambda: f"long {i} = 0, {second} = 0; {i} < {end()}; {i}++, {second} += {step()}",
        lambda: f"long {i} = 0, {second} = {outer}; {i} < {end()}; {i}++, {second} += {step()}",
        lambda: f"long {i} = 0, {second} = 0; {second} < {size}; {i}++, {second} += {outer} + 1",
        lambda: f"long {i} = 0, {second} = 0; {second} < {size // 2}; {i} += 2, {second} += {outer} + 1",
    )
    return Header(f"for ({text})", second if f"{second} +=" in text else "")
