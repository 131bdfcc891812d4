"""Draws counts that no run need have given, and now and then some that do not fit their function."""

from collections.abc import Sequence
from random import Random
from typing import Any

from fuzz.plan import FUNCTION, Override

KNOB = "profile.counts"
COUNTS = (0, 0, 1, 1, 3, 8, 100, 5000, 10**6, 10**9, 10**15)
SIZES = (0, 1, 2, 3, 8, 16, 33, 128, 2**32 - 1)


def draw_counts(chance: Random, functions: Sequence[dict[str, Any]]) -> list[Override]:
    names = [function["name"] for function in functions]
    share = chance.choice((0.5, 1, 1))

    def ways(function: dict[str, Any], site: dict[str, Any]) -> list[str]:
        if "callees" in site or "sizes" in site:
            values: Sequence[object] = names if "callees" in site else SIZES
            return [f"{value}=" for value in chance.choices(values, k=chance.randint(1, 3))]
        fitting = 2 if "select" in site else len(function["blocks"][site["block"]]["successors"])
        return [""] * (fitting if chance.random() < 0.97 else chance.randrange(4))

    def text(function: dict[str, Any]) -> str:
        parts = [f"hot {chance.choice((1, 100, 10**6))}", f"calls {chance.choice(COUNTS)}"]
        for site in function.get("sites", []):
            listed = " ".join(f"{way}{chance.choice(COUNTS)}" for way in ways(function, site))
            parts.append(f"{site['number']}: {listed}")
        return "; ".join(parts)

    chosen = [each for each in functions if chance.random() < share] or functions[:1]
    return [Override(FUNCTION, KNOB, 1, function=each["name"], counts=text(each)) for each in chosen]
