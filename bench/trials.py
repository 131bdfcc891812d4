#!/usr/bin/python3
"""Tunes programs of bench/suite with this build and with another, and compares their searches."""

import argparse
import random
import sqlite3
import statistics
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import pairs
from suite import SOURCES, chosen_programs, compile_command
from workspace import BUILD, Workspace, print_heading, print_row, workspace

# Slower, no gain or faster: a move that gave new code, and was run.
SCORED = "SELECT count(*) FROM attempts WHERE outcome IN (1, 2, 3)"


def tune(here: Workspace, compile: list[str], name: str, budget: str) -> dict[str, Any]:
    job = here.tuned_program(compile, name, "--budget", budget)
    with closing(sqlite3.connect(here.folder / "home/truecost.db")) as store:
        job["rate"] = 60 * store.execute(SCORED).fetchone()[0] / job["seconds"]
    here.forget()
    if here.run("./bare") != here.run(f"./{name}"):
        sys.exit(f"{compile}: the output differs")
    return job


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the build folder of another commit")
    parser.add_argument("programs", nargs="*", default=list(SOURCES))
    parser.add_argument("--budget", default="30s", help="for this build (default: 30s)")
    parser.add_argument("--other-budget", default="3m", help="for the other (default: 3m)")
    parser.add_argument("--rounds", type=pairs.round_count, default=21)
    options = parser.parse_args()
    sides = {"other": (options.other.resolve(), options.other_budget), "this": (BUILD, options.budget)}

    print("Each pair is the other build's figure, then this one's.\n")
    print_heading(
        "Program", "Candidates a minute", "Trials", "Speed-up", "Patches that differ", "Tuner's own time"
    )
    speedups = []
    for name in chosen_programs(parser, options.programs):
        with workspace() as here:
            compile = compile_command(SOURCES[name])
            here.run(*compile, "-o", "bare")
            jobs = {}
            for side in random.sample(list(sides), len(sides)):
                here.use(sides[side][0])
                jobs[side] = tune(here, compile, side, sides[side][1])
            bare, *tuned = pairs.time_rounds(list(map(here.program, ["bare", *sides])), options.rounds)
        speedups.append([pairs.speedup(bare, times).value for times in tuned])
        other, this = jobs["other"], jobs["this"]
        print_row(
            f"`{name}`",
            f"{other['rate']:.0f}, {this['rate']:.0f}",
            f"{other['trials']}, {this['trials']}",
            ", ".join(f"{each:.2f}x" for each in speedups[-1]),
            "{functions_differing} of {functions_compared}".format(**this["patching"]),
            f"{1 - (this['build_seconds'] + this['run_seconds']) / this['seconds']:.1%}",
        )
    means = (statistics.geometric_mean(side) for side in zip(*speedups))
    print("\nGeometric mean:", ", ".join(f"{mean:.3f}x" for mean in means))
    return 0


if __name__ == "__main__":
    sys.exit(main())
