"""A function under test, with the data and arguments that the driver gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

ROUNDS = 5


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    is_real: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def wide(self) -> "Type":
        """The type to compute in, where nothing is promoted to a signed int that could overflow."""
        return self if self.is_real else U64 if self.bits == 64 else U32


U8, U16 = Type("unsigned char", 8), Type("unsigned short", 16)
U32, U64 = Type("unsigned", 32), Type("unsigned long long", 64)
I8, I16, I32, I64 = Type("signed char", 8), Type("short", 16), Type("int", 32), Type("long long", 64)
FLOAT, DOUBLE = Type("float", 32, True), Type("double", 64, True)
LONG_DOUBLE = Type("long double", 80, True)
INTEGERS = (U8, U16, U32, U32, U64, I8, I16, I32, I32, I64)
REALS = (FLOAT, DOUBLE)


@dataclass(frozen=True)
class Setting:
    """What the flags and the machine allow a program."""

    has_libm: bool = False
    has_long_double: bool = True
    # With fast-math, an infinity or a NaN is undefined behaviour.
    finite: bool = False
    # Helpers are in a file of their own.
    split: bool = False


@dataclass(frozen=True)
class Buffer:
    name: str
    type: Type
    count: int
    # The kernel's file defines it, and not the driver.
    is_global: bool = False
    # If not 0, it holds indices below this.
    limit: int = 0
    secret: bool = False


@dataclass
class Kernel:
    name: str
    chance: Random
    setting: Setting
    buffers: list[Buffer] = field(default_factory=list)
    # Each as the kernel declares it, as the driver does, and as the driver passes it.
    parameters: list[tuple[str, str, str]] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    prologue: list[str] = field(default_factory=list)
    epilogue: list[str] = field(default_factory=list)
    _names: int = 0

    @property
    def is_real(self) -> bool:
        return any(buffer.type.is_real for buffer in self.buffers)

    def maybe(self, probability: float) -> bool:
        return self.chance.random() < probability

    def pick(self, *choices: str) -> str:
        return self.chance.choice(choices)

    def make_one(self, *makers: Callable[[], str]) -> str:
        """As pick(), for choices that add a parameter or a helper."""
        return self.chance.choice(makers)()

    def fresh(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def symbol(self, stem: str) -> str:
        return f"{self.name}_{self.fresh(stem)}"

    def by_round(self, values: Sequence[object], kind: object = "int") -> str:
        """The driver's expression for a value that is values[0] in the first round, and any later."""
        chosen = [values[0], *self.chance.choices(values, k=ROUNDS - 1)]
        return f"({kind}[]){{{', '.join(map(str, chosen))}}}[round]"

    def scalar(self, kind: object, values: Sequence[object]) -> str:
        name = self.fresh("p")
        self.parameters.append((f"{kind} {name}", str(kind), self.by_round(values, kind)))
        return name

    def pointer(self, declaration: str, address: str) -> None:
        self.parameters.append((declaration, "void *", address))

    def buffer(self, kind: Type, count: int, limit: int = 0, secret: bool = False) -> str:
        self.buffers.append(Buffer(self.symbol("data"), kind, count, limit=limit, secret=secret))
        return self.buffers[-1].name

    def vector(self, kind: Type, count: int, secret: bool = False) -> str:
        """A parameter that points to memory of its own."""
        name = self.fresh("v")
        self.pointer(f"{kind} *{self.pick('', 'restrict ')}{name}", self.buffer(kind, count, secret=secret))
        return name

    def global_array(self, kind: Type, shape: Sequence[int], limit: int = 0) -> str:
        name, count = self.symbol("g"), 1
        for extent in shape:
            count *= extent
        self.declarations.append(f"{kind} {name}{''.join(f'[{extent}]' for extent in shape)};")
        self.buffers.append(Buffer(name, kind, count, is_global=True, limit=limit))
        return name

    def result(self, kind: Type, start: object) -> str:
        """A variable whose last value is part of the output."""
        name = self.fresh("r")
        self.prologue.append(f"{kind} {name} = {start};")
        self.epilogue.append(f"{self.global_array(kind, [1])}[0] = {name};")
        return name

    def ballast(self) -> str:
        """Statements that put a helper below any inlining threshold, or just on either side of LLVM's."""
        steps = self.chance.choice((0, 14, 14, 36, 36))
        return "volatile int v = 0; " + "v += 1; " * steps if steps else ""

    def helper(self, kind: object, parameters: Sequence[tuple[object, str]], body: str) -> str:
        """A function to call. Most have another user, or LLVM would always inline the last call."""
        name = self.symbol("helper")
        listed = ", ".join(f"{each} {parameter}" for each, parameter in parameters)
        head = f"{kind} {name}({listed})"
        other_user = self.pick("attribute", "attribute", "attribute", "caller", "caller", "")
        if other_user == "attribute":
            head = f"__attribute__((used)) {head}"
        if self.setting.split:
            self.declarations.append(head + ";")
            self.helpers.append(f"{head} {{\n{body}\n}}")
        else:
            self.declarations.append(f"static {head} {{\n{body}\n}}")
        if other_user == "caller":
            call = f"{name}({', '.join(parameter for _, parameter in parameters)})"
            self.declarations.append(
                f"__attribute__((used)) {kind} {name}_too({listed}) {{ return {call}; }}"
            )
        return name

    def c_text(self, body: Sequence[str]) -> str:
        parameters = ", ".join(declaration for declaration, _, _ in self.parameters) or "void"
        head = f"__attribute__((noinline)) void {self.name}({parameters}) {{"
        return "\n".join([*self.declarations, head, *self.prologue, *body, *self.epilogue, "}", ""])
