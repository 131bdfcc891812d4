"""Keeps a failing pair in a folder, and reads it back."""

import dataclasses
import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from fuzz import commands
from fuzz.builder import Failure
from fuzz.plan import Plan, plan_text, read_plan
from fuzz.product import Product
from fuzz.program import DRIVER, Program

SETTINGS = "program.json"


@dataclass(frozen=True)
class Finding:
    name: str
    program: Program
    plan: Plan
    failure: Failure

    def __str__(self) -> str:
        return f"{self.name}: {self.failure.kind}: {' '.join([*self.program.flags, *map(str, self.plan)])}"


def script(product: Product, program: Program, plan: Plan) -> str:
    """Shows the pair's difference without the fuzzer."""
    lines = ["#!/bin/sh", "set -e", 'cd "$(dirname "$0")"']
    if DRIVER in program.files:
        lines.append(shlex.join(commands.compile_command(program, DRIVER)))
    for name, plugin in (("bare", None), ("tuned", product.plugin)):
        for source in program.sources:
            added = commands.plugin_flags(product, plan, source) if plugin else ()
            compiler, *rest = commands.compile_command(program, source)
            lines.append(shlex.join((compiler, *added, *rest)))
        lines.append(shlex.join(commands.link_command(program, plugin)))
        lines.append(f"{shlex.join(commands.run_command(program))} > {name}.txt")
    return "\n".join([*lines, "diff bare.txt tuned.txt", ""])


def keep(product: Product, finding: Finding, folder: Path) -> None:
    program = finding.program
    files = program.files | {
        SETTINGS: json.dumps(dataclasses.asdict(program) | {"files": list(program.files)}),
        commands.PLAN_FILE: plan_text(finding.plan),
        "finding.txt": f"{finding}\n{finding.failure.detail}\n",
        "run.sh": script(product, program, finding.plan),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "run.sh").chmod(0o755)


def read_pair(folder: Path) -> tuple[Program, Plan]:
    settings = json.loads((folder / SETTINGS).read_text())
    settings["files"] = {name: (folder / name).read_text() for name in settings["files"]}
    return Program(**settings), read_plan((folder / commands.PLAN_FILE).read_text())
