#!/usr/bin/python3
"""Tunes the programs of bench/cases, and times each beside its bare and its best known build.

A case's comments give its `Build:` command and, where something is known to beat that, its
`Best flags:`, `Best plan:` or `Best with: PGO`. `Also check:` gives arguments whose output tuning never sees.
It fails if an output differs, or if the whole interval shows a tuned program to be slower than
the bare one or more than 5% slower than the best known, unless `Out of reach:` says why it is.
"""

import argparse
import sys
from pathlib import Path

import pairs
import pgo
from workspace import PLUGIN, ROOT, Workspace, comment, print_heading, print_row, workspace

CASES = ROOT / "bench/cases"
NEAR_BEST = 0.95


def best_flags(source: Path) -> list[str]:
    flags = comment(source, "Best flags")
    for plan in comment(source, "Best plan"):
        flags += [f"-fpass-plugin={PLUGIN}", "-mllvm", f"-truecost-plan={CASES / plan}"]
    return flags


def measure(source: Path, here: Workspace, budget: str, rounds: int, with_tti: bool) -> tuple[list[str], list[str]]:
    """The case's figures, and what is wrong with them."""
    compile = [*comment(source, "Build"), str(source)]
    here.run(*compile, "-o", "bare")
    has_best = bool(best_flags(source) or comment(source, "Best with"))
    if comment(source, "Best with"):
        pgo.build(here, compile, "best")
    else:
        here.run(*compile, *best_flags(source), "-o", "best")
    job = here.tuned_program(compile, "tuned", "--budget", budget)
    accepted = job["accepted"]
    tti_accepted = with_tti and here.tuned_program(compile, "tti", "--budget", budget, "--tti-only")["accepted"]

    programs = [here.program(name) for name in ("bare", "tuned", "tti" if with_tti else "bare", "best")]
    faults = [
        "output differs"
        for arguments in {(), tuple(comment(source, "Also check"))}
        if len({here.run(*program, *arguments) for program in programs}) > 1
    ]
    if has_best and len({here.machine_code(name) for name in ("bare", "best")}) == 1:
        faults.append("the best known build is the bare one")
    bare_times, tuned_times, tti_times, best_times = pairs.time_rounds(programs, rounds)
    gain = pairs.speedup(bare_times, tuned_times)
    share_of_best = pairs.speedup(best_times, tuned_times)
    if accepted and gain.high < 1:
        faults.append("slower")
    if share_of_best.high < NEAR_BEST and not comment(source, "Out of reach"):
        faults.append("short of the best")
    return [
        str(gain) if accepted else "no plan",
        str(pairs.speedup(bare_times, tti_times)) if tti_accepted else "no plan" if with_tti else "-",
        str(pairs.speedup(bare_times, best_times)) if has_best else "bare",
        str(share_of_best),
        ", ".join(sorted({f"`{each['knob']}`" for each in job["plan"]["overrides"]})),
    ], faults


def main() -> int:
    sources = {path.stem: path for path in sorted(CASES.iterdir()) if comment(path, "Build")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: all of {', '.join(sources)}")
    parser.add_argument("--budget", default="30s", help="for each job (default: 30s)")
    parser.add_argument("--rounds", type=pairs.round_count, default=15)
    parser.add_argument("--tti", action="store_true", help="also tune with TTI overrides alone")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(sources):
        parser.error(f"no case {', '.join(sorted(unknown))}; choose from {', '.join(sources)}")

    print_heading("Case", "Tuned", "TTI overrides alone", "Best known", "Tuned against best", "Knobs", "Faults")
    failed = False
    for name in options.cases or sources:
        with workspace() as here:
            figures, faults = measure(sources[name], here, options.budget, options.rounds, options.tti)
        print_row(f"`{name}`", *figures, ", ".join(faults) or "none")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
