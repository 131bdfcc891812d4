"""Gain against trials and time: each tuner's best plans, built again and timed on fresh runs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pairs
from matplotlib.figure import Figure
from peers import Builder, Step, run_peers
from workspace import print_heading, print_row

LABELS = {"truecost": "truecost", "tpe": "Optuna TPE", "random": "random search"}
MARKS = (5, 10, 20, 50, 100, 200)
EARLY = 20


@dataclass(frozen=True)
class Point:
    trials: int
    seconds: float
    speedup: float

    def __str__(self) -> str:
        return f"{self.speedup:.2f}x, {self.trials} trials, {self.seconds:.0f} s"


Curves = dict[str, list[Point]]


def shown_steps(steps: list[Step], trials: int) -> list[Step]:
    """The plans in force at each mark."""
    shown = {
        step.trials: step
        for mark in (*MARKS, trials)
        for step in [each for each in steps if each.trials <= mark][-1:]
    }
    return list(shown.values())


def time_plans(builder: Builder, plans: set[str], rounds: int) -> dict[str, float]:
    """A plan that is slower counts as 1, because a confirmation would refuse it."""
    names = {plan: f"step{number}" for number, plan in enumerate(sorted(plans))}
    for plan, name in names.items():
        builder.build(json.loads(plan), name)
    programs = [builder.here.program(name) for name in ("bare", *names.values())]
    bare, *others = pairs.time_rounds(programs, rounds)
    return {plan: max(1, pairs.speedup(bare, times).value) for plan, times in zip(names, others)}


def compare(builder: Builder, job: dict[str, Any], trials: int, rounds: int) -> Curves:
    """Each curve's last point is the end of its search."""
    # A step's plan leaves the counts out.
    counts = [each for each in job["plan"]["overrides"] if each["counts"]]
    own = [
        Step(step["trials"], step["seconds"], {"format_version": 1, "overrides": settings + counts})
        for step in job["steps"]
        for settings in [step["plan"]["overrides"]]
    ]
    searches = {"truecost": (shown_steps(own, job["trials"]), job["trials"], job["seconds"])}
    for name, tuner in run_peers(builder, trials).items():
        searches[name] = (shown_steps(tuner.steps, trials), trials, tuner.seconds)
    plans = {json.dumps(step.plan) for steps, _, _ in searches.values() for step in steps}
    speedups = time_plans(builder, plans, rounds)
    curves = {}
    for name, (steps, last_trial, seconds) in searches.items():
        points = [Point(1, 1, 1)]
        points += [Point(step.trials, step.seconds, speedups[json.dumps(step.plan)]) for step in steps]
        curves[name] = [*points, Point(last_trial, seconds, points[-1].speedup)]
    return curves


def print_table(programs: dict[str, Curves]) -> None:
    ends = [f"{label}, at the end" for label in LABELS.values()]
    print_heading("Program", "truecost reaches TPE's end", f"truecost within {EARLY} trials", *ends)
    for program, curves in programs.items():
        own = curves["truecost"]
        level = next((point for point in own if point.speedup >= curves["tpe"][-1].speedup), "never")
        early = [point for point in own if point.trials <= EARLY][-1]
        print_row(f"`{program}`", level, early, *(curves[name][-1] for name in LABELS))


def plot(programs: dict[str, Curves], file: Path) -> None:
    figure = Figure(figsize=(3.2 * len(programs), 5.5), layout="constrained")
    grid = figure.subplots(2, len(programs), squeeze=False, sharey="col")
    for column, (program, curves) in enumerate(programs.items()):
        for axes, unit in zip(grid[:, column], ("trials", "seconds")):
            for name, points in curves.items():
                along = [getattr(point, unit) for point in points]
                axes.step(along, [point.speedup for point in points], where="post", label=LABELS[name])
            axes.set(xscale="log", xlabel=unit, ylabel="speed-up" if column == 0 else "")
            axes.grid(alpha=0.3)
        grid[0, column].set_title(program)
    grid[0, 0].legend()
    figure.savefig(file)
