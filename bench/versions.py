#!/usr/bin/python3
"""Tunes programs of the suite with an older clang and with the newest, each against its own bare build."""

import argparse
import statistics
import sys

import pairs
from suite import SOURCES, chosen_programs, compile_command
from workspace import print_heading, print_row, workspace

NEWEST = "22"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=[name for name in SOURCES if name != "gftl"])
    parser.add_argument("--older", default="19", help="the version of clang (default: 19)")
    parser.add_argument("--budget", default="1m", help="for each job (default: 1m)")
    parser.add_argument("--rounds", type=pairs.round_count, default=11)
    options = parser.parse_args()

    gains: dict[str, list[float]] = {options.older: [], NEWEST: []}
    print_heading("Program", *(f"clang {version}" for version in gains))
    for name in chosen_programs(parser, options.programs):
        compiler, *arguments = compile_command(SOURCES[name])
        with workspace() as here:
            for version in gains:
                compile = [compiler.replace(NEWEST, version), *arguments]
                here.run(*compile, "-o", f"bare{version}")
                here.tuned_program(compile, f"tuned{version}", "--budget", options.budget)
                if here.run(f"./bare{version}") != here.run(f"./tuned{version}"):
                    sys.exit(f"{name}: the output differs with clang {version}")
            programs = [here.program(kind + version) for version in gains for kind in ("bare", "tuned")]
            times = pairs.time_rounds(programs, options.rounds)
        found = [pairs.speedup(*times[:2]), pairs.speedup(*times[2:])]
        for values, gain in zip(gains.values(), found):
            values.append(gain.value)
        print_row(f"`{name}`", *found)
    print_row("geometric mean", *(f"{statistics.geometric_mean(each):.3f}x" for each in gains.values()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
