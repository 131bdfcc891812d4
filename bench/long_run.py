#!/usr/bin/python3
"""Tunes a program of bench/suite as it is, and with its outer loop repeated to make a long run."""

import argparse
import re
import shutil
import time

import pairs
from suite import SOURCES, chosen_programs, compile_command
from workspace import print_heading, print_row, workspace

PASSES = re.compile(r"(?<=pass < )\w+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="dxt")
    parser.add_argument("--seconds", type=float, default=30, help="of the long run (default: 30)")
    parser.add_argument("--budget", default="10m", help="for the long form (default: 10m)")
    parser.add_argument("--short-budget", default="3m", help="for the short one (default: 3m)")
    options = parser.parse_args()
    source = SOURCES[chosen_programs(parser, [options.program])[0]]
    if not PASSES.search(source.read_text()):
        parser.error(f"{source.name} has no loop over passes")

    with workspace() as here:
        # The factor is read at run time, so that both forms are one program.
        shutil.copytree(source.parent, here.folder, dirs_exist_ok=True)
        scaled = here.folder / source.name
        scaled.write_text(PASSES.sub(r'\g<0> * atoi(getenv("FACTOR"))', source.read_text()))
        compile = compile_command(scaled)
        here.run(*compile, "-o", "bare")
        here.env["FACTOR"] = "20"
        started = time.perf_counter()
        here.run("./bare")
        factor = round(20 * options.seconds / (time.perf_counter() - started))

        jobs = {}
        for form, times, budget in (("short", 1, options.short_budget), ("long", factor, options.budget)):
            here.env["FACTOR"] = str(times)
            jobs[form] = here.tuned_program(compile, form, "--budget", budget)
        programs = [["env", "FACTOR=1", *here.program(name)] for name in ("bare", *jobs)]
        bare, *tuned = pairs.time_rounds(programs, 201)

    print_heading("Form", "A run", "Seconds", "Trials", "Accepted", "The job's figure", "Speed-up")
    for (form, job), rounds in zip(jobs.items(), tuned):
        confirmed = pairs.Speedup(job["speedup"], *job["interval"])
        run = f"{job['baseline_cost']:.2g} ({job['metric']})"
        figures = (round(job["seconds"]), job["trials"], job["accepted"], confirmed)
        print_row(form, run, *figures, pairs.speedup(bare, rounds))


if __name__ == "__main__":
    main()
