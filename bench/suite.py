#!/usr/bin/python3
"""Tunes the programs of bench/suite and the demo's, and times each against -O3 -march=native.

On the programs that compile soonest, Optuna's TPE and random search then get their turn.
"""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

import curves
import pairs
import peers
from workspace import BUILD, ROOT, comment, print_heading, print_row, workspace

COMPILERS = {".c": "clang-22", ".cpp": "clang++-22", ".F90": "flang-22"}
SOURCES = {
    path.stem: path for path in sorted((ROOT / "bench/suite").iterdir()) if path.suffix in COMPILERS
}
SOURCES["jpeg_encode"] = ROOT / "examples/jpeg.c"
WITH_PEERS = ["dxt", "jpeg_encode", "perlin", "xxhash"]


def compile_command(source: Path) -> list[str]:
    flags = ["-O3", "-march=native", "-w"]
    return [COMPILERS[source.suffix], *flags, str(source), "-lm", *comment(source, "Flags")]


def require_packages(names: list[str]) -> None:
    packages = sorted({each for name in names for each in comment(SOURCES[name], "Packages")})
    if packages and subprocess.run(["dpkg", "-s", *packages], capture_output=True).returncode != 0:
        sys.exit(f"first run: apt-get install {' '.join(packages)}")


def chosen_programs(parser: argparse.ArgumentParser, names: list[str]) -> list[str]:
    if unknown := set(names) - set(SOURCES):
        parser.error(f"no program {', '.join(sorted(unknown))}; choose from {', '.join(SOURCES)}")
    require_packages(names)
    return names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(SOURCES))
    parser.add_argument("--budget", default="3m", help="for each job (default: 3m)")
    parser.add_argument("--rounds", type=pairs.round_count, default=21)
    parser.add_argument("--peer-trials", type=int, default=200, help="0 leaves the peers out")
    parser.add_argument("--plot", type=Path, default=BUILD / "peers.png")
    options = parser.parse_args()

    print_heading("Program", "Speed-up", "Overrides", "Trials", "Seconds", "Tuner's own time")
    speedups = []
    compared = {}
    for name in chosen_programs(parser, options.programs):
        with workspace() as here:
            compile = compile_command(SOURCES[name])
            here.run(*compile, "-o", "bare")
            job = here.tuned_program(compile, "tuned", "--budget", options.budget)
            if here.run("./bare") != here.run("./tuned"):
                sys.exit(f"{name}: the output differs")
            times = pairs.time_rounds([here.program("bare"), here.program("tuned")], options.rounds)
            if name in WITH_PEERS and options.peer_trials > 0:
                builder = peers.Builder(here, compile)
                compared[name] = curves.compare(builder, job, options.peer_trials, options.rounds)
        gain = pairs.speedup(*times)
        speedups.append(gain.value)
        own = 1 - (job["build_seconds"] + job["run_seconds"]) / job["seconds"]
        overrides = len(job["plan"]["overrides"])
        print_row(f"`{name}`", gain, overrides, job["trials"], round(job["seconds"]), f"{own:.1%}")
    print(f"\nGeometric mean: {statistics.geometric_mean(speedups):.3f}x\n")
    if compared:
        curves.print_table(compared)
        curves.plot(compared, options.plot)
    return 0


if __name__ == "__main__":
    sys.exit(main())
