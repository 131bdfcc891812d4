"""Builds and runs one program, bare or under a plan, in a folder of its own."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fuzz import commands
from fuzz.elf import code_digest
from fuzz.machines import MACHINES
from fuzz.plan import Plan, plan_text
from fuzz.process import LOGS, Command, run, without_driver
from fuzz.product import Product
from fuzz.program import DRIVER, Program
from fuzz.survey import Survey, read_countable, read_survey

BUILD_SECONDS = 60


@dataclass
class Failure(Exception):
    """Something that should not have happened."""

    kind: str
    detail: str


class Refusal(Failure):
    """The plugin ended the build, because it cannot hold an unsafe override back."""


class Builder:
    def __init__(self, product: Product, program: Program, folder: Path):
        self._product, self.program, self._folder = product, program, folder
        self._outputs: dict[str, str] = {}
        for name, text in program.files.items():
            (folder / name).write_text(text)
        if DRIVER in program.files:
            self._step("compile", commands.compile_command(program, DRIVER))

    def build(self, plan: Plan | None, watch: Sequence[str] = (), options: Command = ()) -> str:
        """Returns a name for the machine code. With no plan, the plugin is not loaded."""
        self._compile(plan, watch, options)
        if not self.program.uses_lto:
            return code_digest(self._folder / commands.object_of(each) for each in self.program.sources)
        self._link(with_plugin=plan is not None)
        return code_digest(sorted(self._folder.glob(commands.LTO_OBJECTS + "*")))

    def output(self, code: str) -> str:
        """What the last build prints."""
        if code not in self._outputs:
            if not self.program.uses_lto:
                self._link(with_plugin=False)
            seconds = MACHINES[self.program.machine].run_seconds
            ended = run(commands.run_command(self.program), self._folder, seconds)
            if ended.status != 0:
                kind = "program hangs" if ended.hung else "program crashes"
                raise Failure(kind, f"status {ended.status}\n{ended.output}{ended.errors}")
            self._outputs[code] = ended.output
        return self._outputs[code]

    def watch(self, *options: str) -> tuple[str, Survey]:
        """Builds with no override, and reads the logs."""
        shutil.rmtree(self._folder / LOGS, ignore_errors=True)
        code = self.build([], ["*"], (f"-truecost-log={LOGS}", *options))
        return code, read_survey(self._folder / LOGS)

    def countable(self) -> list[dict[str, Any]]:
        """Compiles a counting build, for the sites that its logs list."""
        shutil.rmtree(self._folder / LOGS, ignore_errors=True)
        self._compile([], ["*"], (f"-truecost-log={LOGS}", "-truecost-count=plain"))
        return read_countable(self._folder / LOGS)

    def _compile(self, plan: Plan | None, watch: Sequence[str], options: Command) -> None:
        if plan is not None:
            (self._folder / commands.PLAN_FILE).write_text(plan_text(plan, watch))
        for source in self.program.sources:
            added = () if plan is None else commands.plugin_flags(self._product, plan, source, options)
            self._step("compile", commands.compile_command(self.program, source), added)

    def _link(self, with_plugin: bool) -> None:
        self._step("link", commands.link_command(self.program, self._product.plugin if with_plugin else None))

    def _step(self, name: str, command: Command, added: Command = ()) -> None:
        # The plugin's flags are spelled the same after -cc1 and -fc1, less those that pass one on.
        added = tuple(word for word in added if word not in ("-Xclang", "-Xflang"))
        job = without_driver(command, self._folder)
        ended = run((*job[:2], *added, *job[2:]), self._folder, BUILD_SECONDS)
        if ended.status == 0:
            return
        if ended.status == 1 and "could change" in ended.errors:
            raise Refusal(f"{name} is refused", ended.errors)
        raise Failure(f"{name} {'hangs' if ended.hung else 'fails'}", ended.errors)
