#!/usr/bin/python3
"""Calibrates twice, and shows what the model does for held-out kernels and for the suite."""

import argparse
import json
import os
import statistics
import sys
from typing import Any

import pairs
import suite
from workspace import Workspace, print_heading, print_row, workspace

Model = dict[str, Any]
COMPILE_ROUNDS = 3


def calibrate(here: Workspace, options: list[str]) -> list[Model]:
    here.forget()
    result = json.loads(here.run("truecost", "calibrate", "--json", *options))
    print(f"Calibrated in {result['seconds']:.0f} s, from {result['experiments']} experiments.")
    models: list[Model] = result["models"]
    return models


def agreement(one: Model, other: Model) -> float:
    def decisions(model: Model) -> list[str]:
        whose = "model_decision" if model["accepted"] else "llvm_decision"
        return [kernel[whose] for kernel in model["kernels"]]

    return statistics.mean(a == b for a, b in zip(decisions(one), decisions(other), strict=True))


def print_held_out(models: list[Model], earlier: list[Model]) -> None:
    print()
    print_heading("`-march`", "Served", "Speed-up", "Wrong widths", "Time lost", "Same decision")
    for model, other in zip(models, earlier):
        test = model["held_out"]
        llvm, ours = test["llvm"], test["model"]
        print_row(
            model["march"],
            "yes" if model["accepted"] else "no",
            pairs.Speedup(test["speedup"], test["low"], test["high"]),
            f"{llvm['wrong']} to {ours['wrong']} of {test['loops']}",
            f"{llvm['time_lost']:.1%} to {ours['time_lost']:.1%}",
            f"{agreement(model, other):.1%}",
        )
    print()
    for model in [*earlier, *models]:
        kept = [each["name"] for each in model["proposals"] if each["kept"]]
        print(f"- {model['march']}: {'; '.join(kept)}")
    print()


def compile_time(here: Workspace, compile: list[str]) -> float:
    """Through the wrapper over bare, in CPU time, with both taking turns on one CPU."""
    commands = [["truecost-cc", *compile, "-o", "modelled"], [*compile, "-o", "bare"]]
    cpu = max(os.sched_getaffinity(0))
    rounds = [here.run_at_once(commands, cpu) for _ in range(COMPILE_ROUNDS)]
    return statistics.median(wrapped[0] / bare[0] for wrapped, bare in rounds)


def print_suite(here: Workspace, programs: list[str], rounds: int) -> None:
    print_heading("Program", "Speed-up", "Compile time", "Instructions")
    speedups = []
    for name in programs:
        slowdown = compile_time(here, suite.compile_command(suite.SOURCES[name]))
        if here.run("./bare") != here.run("./modelled"):
            sys.exit(f"{name}: the output differs")
        bare, modelled = (here.machine_code(each).split() for each in ("bare", "modelled"))
        if bare == modelled:
            speedups.append(1.0)
            print_row(f"`{name}`", "same code", f"{slowdown - 1:+.1%}", "")
            continue
        times = pairs.time_rounds([here.program("bare"), here.program("modelled")], rounds)
        gain = pairs.speedup(*times)
        speedups.append(gain.value)
        print_row(f"`{name}`", gain, f"{slowdown - 1:+.1%}", f"{len(modelled) / len(bare) - 1:+.1%}")
    print(f"\nGeometric mean: {statistics.geometric_mean(speedups):.3f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(suite.SOURCES))
    parser.add_argument("--budget", default="10m", help="for each calibration (default: 10m)")
    parser.add_argument("--rounds", type=pairs.round_count, default=41)
    options = parser.parse_args()
    programs = suite.chosen_programs(parser, options.programs)
    with workspace() as here:
        earlier = calibrate(here, ["--budget", options.budget])
        print_held_out(calibrate(here, ["--budget", options.budget]), earlier)
        print_suite(here, programs, options.rounds)


if __name__ == "__main__":
    main()
