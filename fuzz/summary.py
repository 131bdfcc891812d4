"""Counts what a run did."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from fuzz.plan import Plan
from fuzz.trial import INTEGER, LEAK, REAL, Verdict

COLUMNS = ("programs", "discarded", "pairs", "changed", "refusals")


@dataclass
class Summary:
    # Each of COLUMNS, by family.
    families: dict[str, Counter[str]] = field(default_factory=dict)
    findings: Counter[str] = field(default_factory=Counter)
    # The pairs whose plan had a knob, and those of them whose machine code changed.
    knobs: Counter[str] = field(default_factory=Counter)
    knobs_with_change: Counter[str] = field(default_factory=Counter)
    layers: Counter[str] = field(default_factory=Counter)
    skipped: dict[str, str] = field(default_factory=dict)

    def total(self, column: str) -> int:
        return sum(counts[column] for counts in self.families.values())

    def count(self, family: str, column: str, amount: int = 1) -> None:
        self.families.setdefault(family, Counter())[column] += amount

    def add_pair(self, family: str, plan: Plan, verdict: Verdict) -> None:
        self.count(family, "refusals" if verdict.refused else "pairs")
        if verdict.refused:
            return
        knobs = {override.knob for override in plan}
        self.knobs.update(knobs)
        self.layers.update(
            {"site" if each.site else each.layer.removeprefix("LAYER_").lower() for each in plan}
        )
        if verdict.changed_code:
            self.count(family, "changed")
            self.knobs_with_change.update(knobs)

    def text(self, catalogue: Iterable[str]) -> str:
        def row(name: str, cells: Iterable[object]) -> str:
            return f"{name:10}" + "".join(f"{cell!s:>11}" for cell in cells)

        lines = [row("", COLUMNS)]
        lines += [
            row(name, (counts[each] for each in COLUMNS)) for name, counts in sorted(self.families.items())
        ]
        lines += [row("all", map(self.total, COLUMNS)), ""]
        lines += [f"skipped {family}: {reason}" for family, reason in self.skipped.items()]
        lines.append("pairs by layer: " + ", ".join(f"{name} {n}" for name, n in sorted(self.layers.items())))
        knobs = list(catalogue)
        for title, counts in (
            ("in a pair", self.knobs),
            ("in a pair that changed code", self.knobs_with_change),
        ):
            missing = [name for name in knobs if not counts[name]]
            rest = f"not {', '.join(missing)}" if missing else f"each at least {min(counts.values())} times"
            lines.append(f"knobs {title}: {len(knobs) - len(missing)} of {len(knobs)}, {rest}")
        lines += [
            f"{kind}: {self.findings[kind]}" for kind in dict.fromkeys([INTEGER, REAL, LEAK, *self.findings])
        ]
        return "\n".join(lines)
