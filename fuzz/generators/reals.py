"""Floating-point expressions, with a bound on their size so that finite inputs stay finite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzz.generators.kernel import DOUBLE, FLOAT, LONG_DOUBLE, Kernel, Type

LARGEST = 1e30
# Of any input, constant, index or parameter.
LEAF = 300.0
# Products of the first are inexact. The others have folds of their own.
CONSTANTS = ("0.1", "0.3", "-2.81", "1.01", "0.7", "3.3", "-1.9", "0.37") * 3 + ("2.0", "0.5", "-1.0", "1.0")


@dataclass(frozen=True)
class Real:
    text: str
    bound: float = LEAF


@dataclass(frozen=True)
class Form:
    """Of {a}, {b} and {c}, with {k} a constant, {T} the type and {f} libm's suffix for it."""

    text: str
    # The result is at most three times the largest operand to this power.
    degree: int = 1


def forms(degree: int, *texts: str) -> list[Form]:
    return [Form(text, degree) for text in texts]


BASIC = forms(1, "{a} + {b}", "{a} - {b}") + forms(
    2, "{a} * {b}", "{a} * {k}", "{a} * {b} + {c}", "{a} * {k} + {b}"
)
FEATURES = {
    "products": forms(
        2, "{c} - {a} * {b}", "{a} * {b} - {c} * {k}", "-({a} * {b}) + {k}", "{a} * {a} + {b} * {b}"
    ),
    "division": forms(2, "{a} / {k}", "{a} / 4 + {b}", "{a} / (1 + __builtin_fabs{f}({b}))"),
    "choice": forms(
        1, "{a} < {b} ? {a} : {b}", "{a} > 0 ? {a} : 0", "{a} >= {b} ? {c} : -{c}", "{a} == 0 ? 0 : {a}"
    ),
    "zeros": forms(1, "{a} + ({T})0", "({T})0 - {a}", "{a} * 0", "-{a}", "__builtin_fabs{f}({a})"),
    "casts": forms(1, "({T})(float){a}", "({T})((double){a} * 0.1 + {b})", "({T})((float){a} + (float){b})")
    + forms(
        1,
        "__builtin_fabs{f}({a}) < 1e9 ? ({T})(int){a} : 1",
        "{a} >= 0 && {a} < 255 ? ({T})(unsigned char){a} : 1",
    )
    + forms(1, "{a} >= 0 && {a} < 4e9 ? ({T})(unsigned){a} : 1"),
    "constant_p": forms(2, "__builtin_constant_p({a}) ? {a} * ({T})0.1 : {a} / 10"),
}
LIBRARY = {
    "extremes": forms(
        1, "__builtin_fmin{f}({a}, {b})", "__builtin_fmax{f}({a}, {b})", "__builtin_fmax{f}({a}, 0)"
    )
    + forms(1, "__builtin_fmin{f}({a}, -({T})0)", "__builtin_fmin{f}({a}, 1)"),
    "exact": forms(
        1, "__builtin_sqrt{f}(__builtin_fabs{f}({a}))", "__builtin_floor{f}({a})", "__builtin_rint{f}({a})"
    )
    + forms(1, "__builtin_round{f}({a})", "__builtin_fmod{f}({a}, {k})")
    + forms(2, "__builtin_fma{f}({a}, {b}, {c})", "__builtin_ldexp{f}({a}, 3)"),
    "inexact": forms(
        1, *(f"__builtin_{name}{{f}}({{a}})" for name in ("sin", "cos", "atan", "tanh", "erf", "cbrt"))
    )
    + forms(
        1, *(f"__builtin_{name}{{f}}(1 + __builtin_fabs{{f}}({{a}}))" for name in ("log", "log2", "log10"))
    )
    + forms(1, *(f"__builtin_{name}{{f}}(-__builtin_fabs{{f}}({{a}}) / 64)" for name in ("exp", "exp2")))
    + forms(1, "__builtin_sin{f}({a}) + __builtin_cos{f}({a})", "({T})(float)__builtin_sin((float){a})"),
    "powers": forms(4, "__builtin_pow{f}(1 + __builtin_fabs{f}({a}), {e})", "__builtin_powi{f}({a}, 3)")
    + forms(
        1,
        "__builtin_pow{f}(2, -__builtin_fabs{f}({a}) / 64)",
        "__builtin_pow{f}(10, -__builtin_fabs{f}({a}) / 64)",
    ),
}
EXPONENTS = ("2.0", "2.0", "-1.0", "0.5", "3.0", "1.5")


class Reals:
    """Uses only a few features, since one that the plugin holds back hides all the others."""

    def __init__(self, kernel: Kernel):
        chance, setting = kernel.chance, kernel.setting
        self.kernel = kernel
        self.type: Type = chance.choice((FLOAT, DOUBLE))
        if setting.has_long_double and kernel.maybe(0.08):
            self.type = LONG_DOUBLE
        groups = list(FEATURES.values()) + 2 * list(LIBRARY.values() if setting.has_libm else ())
        self._special = [
            form for group in chance.sample(groups, chance.choice((0, 1, 1, 2))) for form in group
        ]
        self._suffix = {FLOAT: "f", DOUBLE: "", LONG_DOUBLE: "l"}[self.type]

    def constant(self, choices: Sequence[str] = CONSTANTS) -> str:
        return f"({self.kernel.chance.choice(choices)}{self._suffix})"

    def expression(self, leaf: Callable[[], Real], depth: int, exponent: str = "") -> Real:
        """`exponent` names a variable that holds one of EXPONENTS."""
        if depth == 0:
            return leaf()
        chance = self.kernel.chance
        form = chance.choice(self._special if self._special and self.kernel.maybe(0.6) else BASIC)
        a = self.expression(leaf, depth - 1, exponent)
        b, c = self.expression(leaf, chance.randrange(depth), exponent), leaf()
        bound = 3 * max(a.bound, b.bound, c.bound) ** form.degree
        if bound > LARGEST:
            return a
        power = exponent or self.constant(EXPONENTS)
        text = form.text.format(
            a=a.text, b=b.text, c=c.text, k=self.constant(), e=power, T=self.type, f=self._suffix
        )
        return Real(f"({text})", bound)
