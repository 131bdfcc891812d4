#!/usr/bin/python3
"""Calibrates, and shows what the model does for the suite: by itself, and as the leader of a search."""

import argparse
import json
import math
import os
import shlex
import shutil
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pairs
import suite
from workspace import Workspace, print_heading, print_row, workspace

FLAGS = ["-O2", "-O3", "-O3 -march=native"]
SEARCHED = ["dxt", "glm", "jpeg_encode", "perlin", "png_encode"]


def calibrate(here: Workspace, budget: str) -> None:
    result = json.loads(here.run("truecost", "calibrate", "--json", "--budget", budget))
    print(f"Calibrated in {result['seconds']:.0f} s, from {result['experiments']} decisions.\n")
    print_heading("`-march`", "Served", "Rules", "Held-out tasks", "Wrong widths", "Time that they lose")
    for model in result["models"]:
        test = model["held_out"]
        llvm, ours = test["llvm"], test["model"]
        print_row(
            model["march"],
            "yes" if model["accepted"] else f"no: {model['verdict']}",
            ", ".join(f"`{each['name'].split()[0]}`" for each in model["proposals"] if each["kept"]),
            pairs.Speedup(test["speedup"], test["low"], test["high"]),
            f"{llvm['wrong']} to {ours['wrong']} of {test['loops']}",
            f"{llvm['time_lost']:.1%} to {ours['time_lost']:.1%}",
        )
    print()


def build_both(here: Workspace, name: str, flags: str, cpu: int) -> float:
    """Returns the CPU time through the wrapper over the bare one. Both take turns on one CPU."""
    compiler, _, _, *rest = suite.compile_command(suite.SOURCES[name])
    compile = [compiler, *flags.split(), *rest]
    wrapped, bare = here.run_at_once([["truecost-cc", *compile, "-o", name], [*compile, "-o", f"{name}-bare"]], cpu)
    return wrapped[0] / bare[0]


def model_alone(here: Workspace, programs: list[str], flags: str, rounds: int) -> dict[str, str]:
    cpus = sorted(os.sched_getaffinity(0))

    def build_share(turn: int) -> list[float]:
        return [build_both(here, name, flags, cpus[turn]) for name in programs[turn :: len(cpus)]]

    with ThreadPoolExecutor(len(cpus)) as pool:
        slowdowns = [each for share in pool.map(build_share, range(len(cpus))) for each in share]
    cells, speedups = {}, []
    for name in programs:
        if here.run(f"./{name}") != here.run(f"./{name}-bare"):
            sys.exit(f"{name}: the output differs")
        if here.machine_code(name) == here.machine_code(f"{name}-bare"):
            cells[name] = "same code"
            speedups.append(1.0)
            continue
        gain = pairs.speedup(*pairs.time_rounds([here.program(f"{name}-bare"), here.program(name)], rounds))
        cells[name] = str(gain)
        speedups.append(gain.value)
    cells["geometric mean"] = f"{statistics.geometric_mean(speedups):.3f}x"
    cells["compile time"] = f"{statistics.geometric_mean(slowdowns) - 1:+.1%}"
    return cells


def trials_to(job: dict[str, Any], speedup: float) -> int:
    """All of them, where it never got there."""
    return int(next((step for step in job["steps"] if step["speedup"] >= speedup), job)["trials"])


def print_searches(here: Workspace, calibrated: Path, programs: list[str], trials: int) -> None:
    """The model's rules are kept out, so both searches start from the same code."""
    here.env["TRUECOST_MODEL"] = "off"
    print_heading("Program", "Found without", "Found with", "Trials to 80% without", "With")
    ratios = []
    for name in programs:
        build = shlex.join(["truecost-cc", *suite.compile_command(suite.SOURCES[name]), "-o", name])
        jobs = []
        for with_model in (False, True):
            here.forget()
            if with_model:
                shutil.copytree(calibrated, here.folder / "home")
            jobs.append(here.tune(build, f"./{name}", "--no-profile", "--max-trials", str(trials)))
        found = [max([1, *(step["speedup"] for step in job["steps"])]) for job in jobs]
        needed = [trials_to(job, math.pow(max(found), 0.8)) for job in jobs]
        ratios.append(max(needed[1], 1) / max(needed[0], 1))
        print_row(f"`{name}`", *(f"{each:.2f}x" for each in found), *needed)
    print(f"\nWith the model, it takes {statistics.geometric_mean(ratios):.0%} of the trials.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(suite.SOURCES))
    parser.add_argument("--budget", default="10m", help="for the calibration (default: 10m)")
    parser.add_argument("--home", type=Path, help="keep the calibration there, or take it from there")
    parser.add_argument("--rounds", type=pairs.round_count, default=21)
    parser.add_argument("--flags", nargs="*", default=FLAGS)
    parser.add_argument("--trials", type=int, default=40, help="for each search; 0 for none")
    options = parser.parse_args()
    programs = suite.chosen_programs(parser, options.programs)
    with workspace() as here:
        calibrated = options.home or here.folder / "calibrated"
        if calibrated.exists():
            shutil.copytree(calibrated, here.folder / "home")
        else:
            calibrate(here, options.budget)
            here.run("truecost", "stop")
            shutil.copytree(here.folder / "home", calibrated, ignore=shutil.ignore_patterns("socket"))
        columns = [model_alone(here, programs, flags, options.rounds) for flags in options.flags]
        if columns:
            print_heading("Program", *(f"`{flags}`" for flags in options.flags))
            for row in columns[0]:
                print_row(f"`{row}`" if row in programs else row, *(column[row] for column in columns))
            print()
        if options.trials > 0:
            print_searches(here, calibrated, [each for each in SEARCHED if each in programs], options.trials)


if __name__ == "__main__":
    main()
