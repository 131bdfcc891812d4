"""Writes the main program, which is compiled once and without the plugin."""

from collections.abc import Sequence
from pathlib import Path

from fuzz.generators.kernel import ROUNDS, Buffer, Kernel

RUNTIME = (Path(__file__).parent / "runtime.h").read_text()


def describe(kernel: Kernel, buffer: Buffer) -> str:
    real = "kFiniteReal" if kernel.setting.finite else "kReal"
    kind = real if buffer.type.is_real else "kKey" if buffer.limit else "kInteger"
    return f"{buffer.name}, {buffer.count}, sizeof({buffer.type}), {kind}"


def declarations(kernel: Kernel) -> list[str]:
    lines = [f"void {kernel.name}({', '.join(kind for _, kind, _ in kernel.parameters) or 'void'});"]
    for buffer in kernel.buffers:
        storage = "extern" if buffer.is_global else "static _Alignas(64)"
        lines.append(f"{storage} {buffer.type} {buffer.name}[{buffer.count}];")
    return lines


def calls(kernel: Kernel) -> list[str]:
    call = [f"{kernel.name}({', '.join(argument for _, _, argument in kernel.parameters)});"]
    secrets = [buffer.name for buffer in kernel.buffers if buffer.secret]
    if secrets:
        call = [
            *(f"VALGRIND_MAKE_MEM_UNDEFINED({name}, sizeof {name});" for name in secrets),
            "unsigned errors = VALGRIND_COUNT_ERRORS;",
            *call,
            f'if (VALGRIND_COUNT_ERRORS != errors) print("{kernel.name} leaks\\n");',
            *(f"VALGRIND_MAKE_MEM_DEFINED({each.name}, sizeof {each.name});" for each in kernel.buffers),
        ]
    return [
        f"for (int round = 0; round < {ROUNDS}; round++) {{",
        *(f"fill({describe(kernel, buffer)}, {buffer.limit}, round);" for buffer in kernel.buffers),
        *call,
        *(f"absorb({describe(kernel, buffer)});" for buffer in kernel.buffers),
        "}",
        f'report("{kernel.name} {"floating-point" if kernel.is_real else "integer"}");',
    ]


def driver_text(kernels: Sequence[Kernel]) -> str:
    has_secrets = any(buffer.secret for kernel in kernels for buffer in kernel.buffers)
    lines = ["#define WATCHES_SECRETS"] if has_secrets else []
    lines += [RUNTIME, *(line for kernel in kernels for line in declarations(kernel))]
    lines += [
        "int main(void) {",
        *(line for kernel in kernels for line in calls(kernel)),
        "return 0;",
        "}",
        "",
    ]
    return "\n".join(lines)
