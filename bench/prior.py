#!/usr/bin/python3
"""Makes models/corpus/prior.csv again: the decisions that `truecost calibrate` starts from.

It tunes each training program, which tries every knob, and then calibrates, which measures more exactly.
"""

import argparse
import csv
import shlex
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from workspace import ROOT, Workspace, comment, print_heading, print_row, workspace

CORPUS = ROOT / "models/corpus"
COLUMNS = ["program", "knob", "transform", "type", "value", "gain", "error", "share", "features"]
QUERY = """SELECT program, knob, transform, type, value, round(gain, 3), round(error, 3), round(share, 2), features
           FROM decisions WHERE error < 0.25"""
COMPILERS = {".c": "clang-22", ".cpp": "clang++-22 -std=c++17 -fdelayed-template-parsing"}
# The programs take turns, so that a model learns what holds under any.
FLAGS = ["-O3 -march=native", "-O2", "-O3 -march=native", "-O3"]


def stored_decisions(here: Workspace) -> list[list[object]]:
    with closing(sqlite3.connect(here.folder / "home/truecost.db")) as store:
        return [list(row) for row in store.execute(QUERY)]


def decisions_on(source: Path, flags: str, seconds: float) -> list[list[object]]:
    words = [*COMPILERS[source.suffix].split(), *flags.split(), "-w", "-DNDEBUG", *comment(source, "Flags")]
    build = ["truecost-cc", *words, str(source), "-lm", "-o", "program"]
    with workspace() as here:
        started = time.monotonic()
        here.run(*build)
        budget = seconds + 5 * (time.monotonic() - started)
        job = here.tune(shlex.join(build), "./program", "--no-profile", "--budget", f"{budget:.0f}s")
        rows = [[source.stem, *row[1:]] for row in stored_decisions(here)]
    print_row(f"`{source.stem}`", flags, len(rows), f"{job['speedup']:.2f}x" if job["accepted"] else "no plan")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each program, beside five builds")
    parser.add_argument("--budget", default="10m", help="for the calibration")
    options = parser.parse_args()
    print_heading("Program", "Flags", "Decisions", "The job's confirmation")
    rows = []
    for turn, source in enumerate(sorted((CORPUS / "training").iterdir())):
        rows += decisions_on(source, FLAGS[turn % len(FLAGS)], options.seconds)
    with workspace() as here:
        here.run("truecost", "calibrate", "--march", "native", "--march", "generic", "--budget", options.budget)
        rows += stored_decisions(here)
    with (CORPUS / "prior.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])


if __name__ == "__main__":
    main()
