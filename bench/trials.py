#!/usr/bin/python3
"""Tunes programs of bench/suite with this build and with another, and compares their searches."""

import argparse
import random
import re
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


def daemon_megabytes(here: Workspace) -> float:
    pid = re.findall(r"process (\d+)", here.run("truecost", "status"))[0]
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def tune(here: Workspace, compile: list[str], name: str, budget: str) -> dict[str, Any]:
    job = here.tuned_program(compile, name, "--budget", budget)
    job["megabytes"] = daemon_megabytes(here)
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
    parser.add_argument("--other-budget", default="3m", help="for the other build (default: 3m)")
    parser.add_argument("--budgets", default="3m,30s", help="for this one (default: 3m,30s)")
    parser.add_argument("--rounds", type=pairs.round_count, default=31)
    options = parser.parse_args()
    sides = {"other": (options.other.resolve(), options.other_budget)}
    sides |= {f"this-{budget}": (BUILD, budget) for budget in options.budgets.split(",")}

    print(f"Figures are in this order: {', '.join(sides)}. The last three are this build's.\n")
    figures = ["Candidates a minute", "Trials", "Speed-up"]
    print_heading("Program", *figures, "Patches that differ", "Tuner's own time", "Daemon")
    speedups = []
    for name in chosen_programs(parser, options.programs):
        with workspace() as here:
            compile = compile_command(SOURCES[name])
            here.run(*compile, "-o", "bare")
            by_side = {}
            for side in random.sample(list(sides), len(sides)):
                here.use(sides[side][0])
                by_side[side] = tune(here, compile, side, sides[side][1])
            bare, *tuned = pairs.time_rounds(list(map(here.program, ["bare", *sides])), options.rounds)
        jobs = [by_side[side] for side in sides]
        # With no plan the two programs are the same, and a measured ratio would be noise.
        gains = [pairs.speedup(bare, times).value if job["accepted"] else 1 for job, times in zip(jobs, tuned)]
        speedups.append(gains)
        ours = jobs[1:]
        own_time = max(1 - (job["build_seconds"] + job["run_seconds"]) / job["seconds"] for job in ours)
        differing, compared = (
            sum(job["patching"][f"functions_{kind}"] for job in ours) for kind in ("differing", "compared")
        )
        print_row(
            f"`{name}`",
            ", ".join(f"{job['rate']:.0f}" for job in jobs),
            ", ".join(str(job["trials"]) for job in jobs),
            ", ".join(f"{gain:.2f}x" for gain in gains),
            f"{differing} of {compared}",
            f"{own_time:.1%}",
            f"{max(job['megabytes'] for job in ours):.0f} MB",
        )
    means = (statistics.geometric_mean(side) for side in zip(*speedups))
    print("\nGeometric mean:", ", ".join(f"{mean:.3f}x" for mean in means))
    return 0


if __name__ == "__main__":
    sys.exit(main())
