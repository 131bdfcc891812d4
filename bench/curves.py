"""Gain against trials and time: each tuner's best plans, built again and timed on fresh runs."""

import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from peers import Builder, Step, run_at_once, run_peers
from workspace import print_heading, print_row

LABELS = {"truecost": "truecost", "tpe": "Optuna TPE", "random": "random search"}
MARKS = (5, 10, 20, 50, 100, 200)
EARLY = 20
PAIRS = 7


@dataclass(frozen=True)
class Point:
    trials: int
    seconds: float
    speedup: float


Curves = dict[str, list[Point]]


def curve(builder: Builder, steps: list[Step], end: tuple[int, float], timed: dict[str, float]) -> list[Point]:
    """The plans in force at each mark, where they were found, and last the end of the search."""
    shown = {
        step.trials: step
        for mark in (*MARKS, end[0])
        for step in [each for each in steps if each.trials <= mark][-1:]
    }
    points = [Point(1, 1, 1)]
    for step in shown.values():
        key = json.dumps(step.plan)
        if key not in timed:
            builder.build(step.plan, "step")
            programs = [builder.here.folder / name for name in ("bare", "step")]
            runs = [run_at_once(programs) for _ in range(PAIRS)]
            timed[key] = statistics.median(bare[0] / own[0] for bare, own in runs)
        points.append(Point(step.trials, step.seconds, timed[key]))
    return [*points, Point(*end, points[-1].speedup)]


def compare(builder: Builder, job: dict[str, Any], trials: int) -> Curves:
    timed: dict[str, float] = {}
    own = [Step(step["trials"], step["seconds"], step["plan"]) for step in job["steps"]]
    curves = {"truecost": curve(builder, own, (job["trials"], job["seconds"]), timed)}
    for name, tuner in run_peers(builder, trials).items():
        curves[name] = curve(builder, tuner.steps, (trials, tuner.seconds), timed)
    return curves


def print_table(programs: dict[str, Curves]) -> None:
    print_heading("Program", f"truecost within {EARLY} trials", *(f"{name}, at the end" for name in LABELS.values()))
    for program, curves in programs.items():
        early = [point for point in curves["truecost"] if point.trials <= EARLY][-1]
        points = [early, *(curves[name][-1] for name in LABELS)]
        print_row(
            f"`{program}`",
            *(f"{each.speedup:.2f}x, {each.trials} trials, {each.seconds:.0f} s" for each in points),
        )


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
