#!/usr/bin/python3
"""Tunes programs of the suite with an older clang and with the newest, each against its own bare build."""

import argparse
import statistics
import sys
import time

import pairs
from suite import SOURCES, chosen_programs, compile_command
from workspace import print_heading, print_row, workspace

NEWEST = "22"
# A job must have time for its baseline, its counts and their confirmation.
FEWEST_BUILDS = 9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=[name for name in SOURCES if name != "gftl"])
    parser.add_argument("--older", default="19", help="the version of clang (default: 19)")
    parser.add_argument("--seconds", type=int, default=60, help="for each job that builds quickly (default: 60)")
    parser.add_argument("--rounds", type=pairs.round_count, default=11)
    options = parser.parse_args()

    gains: dict[str, list[float]] = {options.older: [], NEWEST: []}
    print_heading("Program", *(f"clang {version}" for version in gains), "Budget")
    for name in chosen_programs(parser, options.programs):
        compiler, *arguments = compile_command(SOURCES[name])
        with workspace() as here:
            compiles = {version: [compiler.replace(NEWEST, version), *arguments] for version in gains}
            started = time.perf_counter()
            for version, compile in compiles.items():
                here.run(*compile, "-o", f"bare{version}")
            seconds = max(options.seconds, round(FEWEST_BUILDS * (time.perf_counter() - started) / len(compiles)))
            for version, compile in compiles.items():
                here.tuned_program(compile, f"tuned{version}", "--budget", f"{seconds}s")
                if here.run(f"./bare{version}") != here.run(f"./tuned{version}"):
                    sys.exit(f"{name}: the output differs with clang {version}")
            programs = [here.program(kind + version) for version in gains for kind in ("bare", "tuned")]
            times = pairs.time_rounds(programs, options.rounds)
        found = [pairs.speedup(*times[:2]), pairs.speedup(*times[2:])]
        for values, gain in zip(gains.values(), found):
            values.append(gain.value)
        print_row(f"`{name}`", *found, f"{seconds} s")
    print_row("geometric mean", *(f"{statistics.geometric_mean(each):.3f}x" for each in gains.values()), "")
    return 0


if __name__ == "__main__":
    sys.exit(main())
