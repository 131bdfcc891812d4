"""What the logs of a watched compile tell of the places that a plan can name."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fuzz.plan import Override, read_override


@dataclass(frozen=True)
class Lever:
    override: Override
    current: int | None = None
    flipping_values: list[int] = field(default_factory=list)


@dataclass
class Survey:
    functions: list[str] = field(default_factory=list)
    # By knob. Those that the plugin withheld are here too, to see that it keeps its word.
    levers: dict[str, list[Lever]] = field(default_factory=dict)
    # What a calibrated model is tied to.
    isa: str = ""
    # Each is a CounterLayout.Function of compile_log.proto.
    countable: list[dict[str, Any]] = field(default_factory=list)


def read_countable(logs: Path) -> list[dict[str, Any]]:
    texts = sorted(log.read_text() for log in logs.glob("*.json"))
    return [function for text in texts for function in json.loads(text)["counters"]["functions"]]


def read_survey(logs: Path) -> Survey:
    survey = Survey()
    # By their text, since their names are random.
    for text in sorted(log.read_text() for log in logs.glob("*.json")):
        for function in json.loads(text).get("functions", []):
            survey.functions.append(function["name"])
            survey.isa = function.get("isa") or survey.isa
            for option in function.get("options", []) + function.get("withheld", []):
                override = read_override(option["override"])
                lever = Lever(override, option.get("current"), option.get("flipping_values", []))
                survey.levers.setdefault(override.knob, []).append(lever)
                if override.function:
                    survey.functions.append(override.function)
    survey.functions = sorted(set(survey.functions))
    return survey
