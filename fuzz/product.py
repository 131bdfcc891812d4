"""The build under test: its plugin, and its catalogue of knobs."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fuzz.compilers import LLVM


@dataclass(frozen=True)
class Knob:
    name: str
    transform: str
    scope: str
    min: int
    max: int
    power_of_two: bool
    trial_values: list[int]
    is_cost: bool
    needs_profile: bool
    compiler_option: str
    compiler_option_prefix: str

    @property
    def is_flangs(self) -> bool:
        """Its front end takes it as an option, which another compiler or version would refuse."""
        return self.compiler_option_prefix == "-mmlir"


@dataclass(frozen=True)
class Product:
    plugin: Path
    knobs: dict[str, Knob]
    unguarded: bool


def find_product(unguarded: bool) -> Product:
    build = Path(os.environ.get("TRUECOST_BUILD_DIR", Path(__file__).parents[1] / "build")).resolve()
    listed = json.loads(subprocess.check_output([build / "bin/truecost", "knobs", "--json"]))
    knobs = [Knob(**{field: entry[field] for field in Knob.__annotations__}) for entry in listed]
    plugin = build / f"lib/truecost/truecost-plugin-{LLVM}.so"
    return Product(plugin, {knob.name: knob for knob in knobs}, unguarded)
