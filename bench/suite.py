#!/usr/bin/python3
"""Tunes the programs of bench/suite and the demo's, and times each beside -O3 -march=native and PGO.

On the programs that compile soonest, Optuna's TPE and random search then get their turn.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import curves
import pairs
import peers
import pgo
from workspace import BUILD, ROOT, Workspace, comment, print_heading, print_row, workspace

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


def build_rivals(here: Workspace, compile: list[str]) -> float:
    """Returns the seconds that the bare build takes."""
    started = time.perf_counter()
    here.run(*compile, "-o", "bare")
    seconds = time.perf_counter() - started
    with ThreadPoolExecutor() as pool:
        list(pool.map(pgo.build, [here, here], [compile, compile + pgo.THIN_LTO], ["pgo", "thin"]))
    return seconds


def time_builds(here: Workspace, rounds: int, audited: bool) -> dict[str, pairs.Speedup]:
    programs = [here.program(name) for name in ("bare", "tuned", "pgo", "thin", *["audit"] * audited)]
    bare, tuned, plain, thin, *audit = pairs.time_rounds(programs, rounds)
    gains = {
        "truecost": pairs.speedup(bare, tuned),
        "PGO": pairs.speedup(bare, plain),
        "PGO with ThinLTO": pairs.speedup(bare, thin),
    }
    gains["over the better"] = pairs.speedup(plain if gains["PGO"].value > 1 else bare, tuned)
    if audited:
        gains["over the audit's flags"] = pairs.speedup(audit[0], tuned)
    second = [["env", "SUITE_SECOND_INPUT=1", *each] for each in programs[:3]]
    output = here.run(*second[0])
    if here.run(*second[1]) != output:
        sys.exit("the output for the second input differs")
    if output != here.run("./bare"):
        bare, tuned, plain = pairs.time_rounds(second, rounds)
        gains["second input, truecost"] = pairs.speedup(bare, tuned)
        gains["second input, PGO"] = pairs.speedup(bare, plain)
    return gains


def print_result(
    name: str, gains: dict[str, pairs.Speedup], job: dict[str, Any], build_seconds: float
) -> None:
    second = [f"{gain.value:.2f}x" for column, gain in gains.items() if column.startswith("second")]
    profile = job["profile"]
    if remarks := [text for text in (profile["obstacle"], not job["accepted"] and job["verdict"]) if text]:
        print(f"{name}: {'; '.join(remarks)}", file=sys.stderr)
    overrides = [each for each in job["plan"]["overrides"] if not each["counts"]]
    print_row(
        f"`{name}`",
        gains["truecost"],
        f"{gains['PGO'].value:.2f}x",
        f"{gains['PGO with ThinLTO'].value:.2f}x",
        gains["over the better"],
        gains.get("over the audit's flags", "none"),
        ", ".join(second) or "none",
        "none" if profile["obstacle"] else f"{profile['seconds'] / build_seconds:.1f}",
        f"{len(overrides)}{' and counts' if profile['used'] else ''}" if job["accepted"] else "none",
        job["trials"],
        round(job["seconds"]),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(SOURCES))
    parser.add_argument("--budget", default="3m", help="for each job (default: 3m)")
    parser.add_argument("--rounds", type=pairs.round_count, default=21)
    parser.add_argument("--peer-trials", type=int, default=200, help="0 leaves the peers out")
    parser.add_argument("--plot", type=Path, default=BUILD / "peers.png")
    parser.add_argument("--audit", type=Path, help="also time the flags that bench/audit.py wrote there")
    options = parser.parse_args()
    audits: dict[str, list[str]] = json.loads(options.audit.read_text()) if options.audit else {}

    print_heading(
        "Program", "truecost", "PGO", "PGO with ThinLTO", "Over the better of PGO and bare",
        "Over the audit's flags", "Second input: truecost, PGO", "Profile in hand, in builds", "Overrides", "Trials", "Seconds",
    )  # fmt: skip
    columns: dict[str, list[float]] = defaultdict(list)
    served: Counter[str] = Counter()
    compared = {}
    for name in chosen_programs(parser, options.programs):
        with workspace() as here:
            compile = compile_command(SOURCES[name])
            build_seconds = build_rivals(here, compile)
            job = here.tuned_program(compile, "tuned", "--budget", options.budget)
            if here.run("./bare") != here.run("./tuned"):
                sys.exit(f"{name}: the output differs")
            if name in audits:
                here.run(*compile, *audits[name], "-o", "audit")
            gains = time_builds(here, options.rounds, name in audits)
            if name in WITH_PEERS and options.peer_trials > 0:
                builder = peers.Builder(here, compile)
                compared[name] = curves.compare(builder, job, options.peer_trials, options.rounds)
        for column, gain in gains.items():
            columns[column].append(gain.value)
        print_result(name, gains, job, build_seconds)
        served.update({each["knob"] for each in job["plan"]["overrides"]})
    print("\nPlans with each knob:", ", ".join(f"{knob} {count}" for knob, count in served.most_common()), "\n")
    for column, values in columns.items():
        print(f"Geometric mean of {len(values)}, {column}: {statistics.geometric_mean(values):.3f}x")
    print()
    if compared:
        curves.print_table(compared)
        curves.plot(compared, options.plot)
    return 0


if __name__ == "__main__":
    sys.exit(main())
