"""The statements of a loop's body: updates, scatters and reductions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzz.generators.integers import integer, integer_helper
from fuzz.generators.kernel import I32, U8, U16, U32, Kernel, Type


@dataclass
class Body:
    kernel: Kernel
    type: Type
    # Subscripts are below this.
    extent: int
    indices: Sequence[str]
    # Each call gives an element to read, an element to write, and `rank` subscripts.
    read: Callable[[], str]
    place: Callable[[], str]
    subscripts: Callable[[int], Sequence[str]]
    # Other integers that an expression may use.
    extras: Sequence[str] = ()

    def leaf(self) -> str:
        if self.kernel.maybe(0.8):
            return self.read()
        return self.kernel.pick(*self.indices, *self.extras, *self.extras)

    def value(self) -> str:
        kernel, kind = self.kernel, self.type
        if not kind.is_real:
            return integer(kernel, kind, self.leaf, kernel.chance.choice((0, 1, 1, 1, 2)))
        # The weights are small, or feedback would soon leave only infinities to compare.
        form = kernel.pick(
            "{a} * ({T})0.3", "({a} + {b}) * ({T})0.2", "{a} * ({T})0.4 - {b} / 7", "{a} / 3 + 1"
        )
        return f"({form.format(a=f'({kind}){self.leaf()}', b=f'({kind}){self.leaf()}', T=kind)})"

    def condition(self) -> str:
        return self.kernel.pick(
            f"{self.read()} == 0",
            f"{self.read()} == 0",
            f"{self.read()} > 1",
            f"{self.read()} < {self.leaf()} / 2",
        )

    def key(self) -> str:
        rank = min(2, len(self.indices))
        keys = self.kernel.global_array(
            self.kernel.chance.choice((I32, U16, U32)), [self.extent] * rank, self.extent
        )
        return keys + "".join(f"[{each}]" for each in self.subscripts(rank))

    def table(self) -> str:
        return self.kernel.global_array(self.type, [self.extent])


def update(body: Body) -> str:
    if body.kernel.maybe(0.6):
        return f"{body.place()} = {body.value()};"
    # The right side is unsigned and at least as wide, so the sum is too.
    return f"{body.place()} {body.kernel.pick('+=', '-=')} {body.value()};"


def guarded_update(body: Body) -> str:
    index = body.kernel.pick(*body.indices)
    test = body.kernel.pick(
        body.condition(), body.condition(), f"{index} & 1", f"{index} > 2", f"{index} != 0"
    )
    return f"if ({test}) {update(body)}" + (f" else {update(body)}" if body.kernel.maybe(0.3) else "")


def scatter(body: Body) -> str:
    target = f"{body.table()}[{body.key()}]"
    return body.kernel.pick(
        f"{target} = {body.indices[0]};", f"{target} = {body.value()};", f"{target} += {body.value()};"
    )


def gather(body: Body) -> str:
    return f"{body.place()} = {body.table()}[{body.key()}] + {body.value()};"


def total(body: Body) -> str:
    kernel, kind = body.kernel, body.type
    result = kernel.result(kind if kind.is_real else kernel.chance.choice((kind.wide, kind.wide, U8)), 1)
    operator = kernel.pick("+=", "-=") if kind.is_real else kernel.pick("+=", "+=", "-=", "^=", "|=", "*=")
    odd = " | 1" if operator == "*=" else ""
    guard = f"if ({body.condition()}) " if kernel.maybe(0.25) else ""
    return f"{guard}{result} {operator} {body.value()}{odd};"


def extreme(body: Body) -> str:
    kernel = body.kernel
    best, element, order = kernel.result(body.type, 1), body.read(), kernel.pick("<", ">", "<=", ">=")
    where = f" {kernel.result(I32, -1)} = {kernel.pick(*body.indices)};" if kernel.maybe(0.4) else ""
    return f"if ({element} {order} {best}) {{ {best} = {element};{where} }}"


def any_of(body: Body) -> str:
    return f"if ({body.condition()}) {body.kernel.result(I32, 3)} = 7;"


def last_index(body: Body) -> str:
    index = body.kernel.pick(body.indices[0], *body.indices)
    return f"if ({body.condition()}) {body.kernel.result(I32, -1)} = {index};"


def prefix(body: Body) -> str:
    result = body.kernel.result(body.type.wide, 0)
    return f"{result} += {body.value()}; {body.place()} = {result};"


def previous(body: Body) -> str:
    result = body.kernel.result(body.type.wide, 2)
    return f"{body.place()} = {result} + {body.value()}; {result} = {body.read()};"


def polynomial(body: Body) -> str:
    result = body.kernel.result(body.type.wide, 0)
    return f"{result} = {result} {'/ 2' if body.type.is_real else '* 31'} + {body.value()};"


def call(body: Body) -> str:
    if body.type.is_real:
        return update(body)
    second = body.kernel.pick(body.read(), "5", *body.indices)
    return f"{body.place()} = {integer_helper(body.kernel, body.type)}({body.read()}, {second});"


def wide_copy(body: Body) -> str:
    """Accesses of several elements, which overlap where their addresses differ. Needs one to spare."""
    pair = body.kernel.symbol("Pair")
    size = body.type.bits // 8
    body.kernel.declarations.append(
        f"typedef {body.type} {pair} __attribute__((vector_size({2 * size}), aligned({size})));"
    )
    return f"*({pair} *)&{body.place()} = *({pair} *)&{body.place()} + 1;"


Statement = Callable[[Body], str]
REDUCTIONS: tuple[Statement, ...] = (
    total,
    total,
    extreme,
    any_of,
    last_index,
    last_index,
    prefix,
    previous,
    polynomial,
)
IRREGULAR: tuple[Statement, ...] = (guarded_update, guarded_update, scatter, scatter, gather, call, wide_copy)
