#!/usr/bin/python3
"""Time and memory of `truecost report` on stores that hold one real tuning many times over."""

import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import time

from workspace import ROOT, Workspace, print_heading, print_row, workspace

ROUNDS = 5
SAMPLES = (1_000_000, 10_000_000)
REPORTS = ("report", "report --format html", "report --format json", "report --format csv", "explain main")
# Copy number ?1 of each row of the first job.
COPIES = (
    "INSERT INTO jobs SELECT 1 + ?1, state, created, directory, target, compiler, record FROM jobs WHERE id = 1",
    "INSERT INTO trials SELECT id + ?1 * 10000, 1 + ?1, plan, outcome, detail, build_seconds "
    "FROM trials WHERE job = 1",
    "INSERT INTO runs SELECT NULL, trial + ?1 * 10000, phase, command, metric, cost, wall_seconds, "
    "task_clock_seconds, cycles, instructions, samples, function_samples, host FROM runs WHERE trial < 10000",
    "INSERT INTO attempts SELECT 1 + ?1, target, compiler, workload, code, knob, setting, outcome, speedup, error "
    "FROM attempts WHERE job = 1",
    "INSERT INTO evidence SELECT 1 + ?1, symbol, unit, record FROM evidence WHERE job = 1 AND symbol != ''",
)


def grow(space: Workspace, samples: int) -> int:
    """Returns the number of jobs."""
    with sqlite3.connect(space.folder / "home/truecost.db") as store:
        [(jobs, each)] = store.execute("SELECT (SELECT count(*) FROM jobs), count(*) FROM runs WHERE trial < 10000")
        wanted: int = -(-samples // each)
        for copy in COPIES:
            store.executemany(copy, ([number] for number in range(jobs, wanted)))
    store.close()
    return wanted


def measure(space: Workspace, samples: int, arguments: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    command = ["truecost", *arguments.split(), "--db", str(space.folder / f"{samples}.db")]
    start = time.monotonic()
    with subprocess.Popen(command, env=space.env, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.monotonic() - start, usage.ru_maxrss / 1024


def main() -> None:
    with workspace() as space:
        shutil.copy(ROOT / "examples/jpeg.c", space.folder)
        result = space.tune("truecost-cc clang-22 -O3 -march=native jpeg.c -o jpeg -lm", "./jpeg", "--budget", "2m")
        space.run("truecost", "stop")
        reports = [each.replace("main", result["functions"][0]["symbol"]) for each in REPORTS]
        jobs = {}
        for samples in SAMPLES:
            jobs[samples] = grow(space, samples)
            shutil.copy(space.folder / "home/truecost.db", space.folder / f"{samples}.db")
        os.sync()
        results: dict[tuple[int, str], list[tuple[float, float]]] = {(size, each): [] for size in SAMPLES for each in reports}
        for _ in range(ROUNDS):
            for case in random.sample(list(results), len(results)):
                results[case].append(measure(space, *case))
        print_heading("Samples", "Jobs", "Text", "HTML", "JSON", "CSV", "`explain`")
        for samples in SAMPLES:
            medians = (map(statistics.median, zip(*results[samples, each])) for each in reports)
            print_row(f"{samples:,}", f"{jobs[samples]:,}", *("{:.2f} s, {:.0f} MB".format(*each) for each in medians))


if __name__ == "__main__":
    main()
