"""Draws plans from the catalogue. A new knob needs no change here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from fuzz import random_counts
from fuzz.plan import FILE, FUNCTION, MODEL, Override, Plan
from fuzz.product import Knob
from fuzz.survey import Lever, Survey

SIZES = (1, 1, 2, 2, 3, 4, 5, 8)
COST_TYPES = ("", "vector", "scalar", "mask")


@dataclass(frozen=True)
class PlanDrawer:
    chance: Random
    knobs: Sequence[Knob]
    survey: Survey
    sources: Sequence[str]
    # The transforms that the program was written for.
    focus: Sequence[str]

    def draw(self, turn: int) -> Plan:
        """Each knob takes its turn, beside others that are likely to change this program."""
        chance = self.chance
        knobs = chance.choices(
            self.knobs, [self._weight(each) for each in self.knobs], k=chance.choice(SIZES)
        )
        knobs.append(self.knobs[turn % len(self.knobs)])
        # A model alone takes other paths through the plugin than one beside a tuned function.
        only_layer = MODEL if chance.random() < 0.1 else None
        # Extreme values multiply the size of the code, so a plan has one at most.
        extreme = chance.randrange(2 * len(knobs))
        plan: list[Override] = []
        if any(knob.needs_profile or knob.name == random_counts.KNOB for knob in knobs):
            plan += random_counts.draw_counts(chance, self.survey.countable)
        for index, knob in enumerate(knobs):
            if knob.name == random_counts.KNOB:
                continue
            if knob.compiler_option and any(each.knob == knob.name for each in plan):
                continue
            lever = self._lever(knob, only_layer)
            value = self._any_value(knob) if index == extreme else self._likely_value(knob, lever)
            plan.append(replace(lever.override, value=value))
        return plan

    def _weight(self, knob: Knob) -> float:
        offered = 6 if knob.name in self.survey.levers or knob.name == random_counts.KNOB else 1
        return offered * (4 if knob.transform in self.focus else 0.4 if knob.is_cost else 1)

    def _lever(self, knob: Knob, only_layer: str | None) -> Lever:
        chance = self.chance
        logged = self.survey.levers.get(knob.name)
        if logged and only_layer is None and chance.random() < 0.6:
            return chance.choice(logged)
        layer = only_layer or chance.choice((FUNCTION, FUNCTION, FILE, FILE, MODEL))
        if knob.scope == "file" or (layer == FUNCTION and not self.survey.functions):
            layer = FILE
        match = self._match(logged) if knob.is_cost else {}
        override = Override(layer, knob.name, match=match)
        if layer == FUNCTION:
            return Lever(replace(override, function=chance.choice(self.survey.functions)))
        if layer == FILE:
            return Lever(replace(override, unit=chance.choice(["", *self.sources])))
        return Lever(replace(override, fingerprint=chance.choice(("", self.survey.isa, self.survey.isa))))

    def _match(self, logged: Sequence[Lever] | None) -> dict[str, str]:
        if logged and self.chance.random() < 0.5:
            return self.chance.choice(logged).override.match
        kind = self.chance.choice(COST_TYPES)
        return {"type": kind} if kind else {}

    def _likely_value(self, knob: Knob, lever: Lever) -> int:
        # The first trial value is the one most likely to change something.
        values = [*lever.flipping_values, knob.trial_values[0], *knob.trial_values, knob.min]
        return self.chance.choice([each for each in values if each != lever.current] or values)

    def _any_value(self, knob: Knob) -> int:
        if knob.power_of_two:
            return 1 << self.chance.randint(knob.min.bit_length() - 1, knob.max.bit_length() - 1)
        near = self.chance.randint(min(knob.trial_values), max(knob.trial_values))
        return self.chance.choice((knob.min, knob.max, near, self.chance.randint(knob.min, knob.max)))
