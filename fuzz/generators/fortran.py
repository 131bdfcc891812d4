"""Fortran subroutines, which the C driver calls."""

from fuzz.generators.kernel import DOUBLE, FLOAT, I32, I64, Kernel, Type

KINDS = {FLOAT: "real(4)", DOUBLE: "real(8)", I32: "integer(4)", I64: "integer(8)"}
# Integers start below this, so that no statement overflows.
LIMIT = 50

# With a, b and c matrices, u, v and w vectors, s a scalar, and {n} their length or less.
ANY_TYPE = (
    "c = matmul(a, b)",
    "c(1:{n}, 1:{n}) = matmul(transpose(a(1:{n}, 1:{n})), b(1:{n}, 1:{n}))",
    "w = matmul(a, u)",
    "w(1) = dot_product(u(1:{n}), v(1:{n}))",
    "w(1) = sum(u(1:{n}) * v(1:{n}))",
    "w = sum(a, dim={dim})",
    "w = {extreme}val(a, dim={dim})",
    "w(1) = {extreme}val(abs(u(1:{n})))",
    "w(1:1) = {extreme}loc(u(1:{n}))",
    "w(1) = sum(u, mask=v > 1) + count(u < v)",
    "w = cshift(u, {dim}) + v * s",
    "where (u > v) w = u * s - v",
    "w(2:{n}) = w(1:{n} - 1) + u(2:{n}) * s",
    "w = {extreme}(u, v) + u**2",
    "c = transpose(a) * s + b",
    "do i = 1, {n}\ndo j = 1, {n}\nc(i, j) = a(i, j) * s + b(j, i)\nend do\nend do",
    "do i = 2, {n}\ndo j = 2, {n} - 1\nc(i, j) = c(i - 1, j {sign} 1) + a(i, j)\nend do\nend do",
    "do i = 1, {n}\ndo j = 1, {n}\ndo k = 1, {n}\n"
    "c(i, j) = c(i, j) + a(i, k) * b(k, j)\nend do\nend do\nend do",
    "do i = 1, {n}\ndo j = 1, {n}\nw(i) = w(i) + a(i, j) * u(j)\nend do\nend do",
    "do i = 1, {n}\nw(i) = step(u(i), s) + step(v(i), {constant}{one})\nend do",
)
REAL_ONLY = (
    "do i = 1, {n}\nw(i) = s * 1.01{one}**i\nend do",
    "do i = 1, {n}\nw(i) = u(i)**mod(i, 7) + v(i)**3\nend do",
    "do i = 1, {n}\nw(i) = i * 0.1{one} + s\nend do",
    "do i = 1, {n}\nw(i) = u(i) * {function}(i * 0.3{one})\nend do",
    "do i = 1, {n}\ns = s * 0.7{one} + u(i) / 3\nw(i) = s\nend do",
    "w = u * v + w * s - u / 4",
    "w = abs(u)**1.5{one} + sqrt(abs(v))",
    "w(1) = norm2(u) + product(v(1:4))",
    "w = real(cmplx(u, v, kind(s)) * cmplx(v, s, kind(s))) + w",
)

TEMPLATE = """\
subroutine {name}(a, b, c, u, v, w, s, n) bind(c)
{type} :: a({size}, {size}), b({size}, {size}), c({size}, {size}), u({size}), v({size}), w({size})
{type}, value :: s
integer, value :: n
integer :: i, j, k
{statement}
contains
{type} function step(x, y)
{type}, intent(in) :: x, y
step = x * y + y * y / 7
end function
end subroutine
"""


def subroutine(kernel: Kernel, kind: Type) -> str:
    chance = kernel.chance
    size = chance.choice((4, 9, 40))
    for count in (size * size,) * 3 + (size,) * 3:
        kernel.pointer("", kernel.buffer(kind, count, limit=0 if kind.is_real else LIMIT))
    kernel.scalar(kind, ("0.3", "-1.7", "2") if kind.is_real else (3, -2))
    kernel.scalar("int", (size, size - 1, 3))
    statement = chance.choice(ANY_TYPE + 2 * REAL_ONLY if kind.is_real else ANY_TYPE).format(
        n=kernel.pick("n", str(size)),
        dim=kernel.pick("1", "2"),
        extreme=kernel.pick("min", "max"),
        sign=kernel.pick("+", "-"),
        function=kernel.pick("sin", "exp", "log", "tanh"),
        constant="3.3" if kind.is_real else "3",
        one=f"_{kind.bits // 8}",
    )
    return TEMPLATE.format(name=kernel.name, type=KINDS[kind], size=size, statement=statement)
