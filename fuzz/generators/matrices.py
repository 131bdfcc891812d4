"""Kernels on clang's matrix types."""

from fuzz.generators.kernel import DOUBLE, FLOAT, U32, U64, Kernel


def matrix(kernel: Kernel) -> str:
    chance = kernel.chance
    kind = chance.choice((U32, U32, U64, FLOAT, DOUBLE))
    rows, inner, columns = (chance.choice((1, 2, 3, 4, 4, 5, 8)) for _ in range(3))
    if kernel.maybe(0.4):
        rows = inner = columns = chance.choice((2, 4, 4, 6))
    size = max(rows, inner, columns) ** 2
    pool = kernel.buffer(kind, 3 * size)
    may_overlap = kernel.maybe(0.5)
    transposed = kernel.maybe(0.25)
    shapes = {
        "c": (rows, columns),
        "a": (inner, rows) if transposed else (rows, inner),
        "b": (inner, columns),
    }
    for index, (name, shape) in enumerate(shapes.items()):
        alias = kernel.symbol("Matrix")
        kernel.declarations.append(f"typedef {kind} {alias} __attribute__((matrix_type{shape}));")
        offset = kernel.by_round([index * size, 0, 1, size // 2] if may_overlap else [index * size])
        kernel.pointer(f"{alias} *{'' if may_overlap else 'restrict '}{name}", f"{pool} + {offset}")
    product = f"{'__builtin_matrix_transpose(*a)' if transposed else '*a'} * *b"
    return kernel.c_text(
        [f"*c = {kernel.pick(product, product, f'{product} + *c', f'*c - {product} * ({kind})3')};"]
    )
