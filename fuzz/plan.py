"""Plans, as in proto/truecost/v1/plan.proto."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

MODEL, FILE, FUNCTION = "LAYER_MODEL", "LAYER_FILE", "LAYER_FUNCTION"


@dataclass(frozen=True)
class Override:
    """It has no fp_as_flags_allow, which would permit a difference."""

    layer: str
    knob: str
    value: int = 0
    unit: str = ""
    function: str = ""
    fingerprint: str = ""
    site: str = ""
    match: dict[str, str] = field(default_factory=dict)
    counts: str = ""

    def __str__(self) -> str:
        match = f"[{','.join(self.match.values())}]" if self.match else ""
        site = f"@{self.site}" if self.site else ""
        place = self.function or self.layer.removeprefix("LAYER_").lower()
        return f"{place}:{self.knob}{match}{site}={self.counts or self.value}"


Plan = Sequence[Override]


def read_override(message: dict[str, Any]) -> Override:
    return Override(**{name: value for name, value in message.items() if name in Override.__annotations__})


def read_plan(text: str) -> Plan:
    return [read_override(message) for message in json.loads(text)["overrides"]]


def plan_text(plan: Plan, watch: Sequence[str] = ()) -> str:
    overrides = [{name: value for name, value in dataclasses.asdict(each).items() if value} for each in plan]
    return json.dumps({"format_version": 1, "overrides": overrides, "watch": list(watch)})
