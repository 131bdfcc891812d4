#!/usr/bin/python3
"""Tunes the programs of bench/cases, and times each beside its bare and its best known build.

A case's comments give its `Build:` command and, where something is known to beat that, its
`Best flags:` or `Best plan:`. `Also check:` gives arguments whose output tuning never sees.
It fails if an output differs, or if the whole interval shows a tuned program to be slower than
the bare one or more than 5% slower than the best known.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pairs

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "bench/cases"
BUILD = Path(os.environ.get("TRUECOST_BUILD_DIR", ROOT / "build")).resolve()
NEAR_BEST = 0.95


def comment(source: Path, key: str) -> list[str]:
    found = re.search(rf"^(?://|!) {key}: (.*)$", source.read_text(), re.MULTILINE)
    return shlex.split(found[1]) if found else []


def best_flags(source: Path) -> list[str]:
    flags = comment(source, "Best flags")
    for plan in comment(source, "Best plan"):
        plugin = BUILD / "lib/truecost/truecost-plugin.so"
        flags += [f"-fpass-plugin={plugin}", "-mllvm", f"-truecost-plan={CASES / plan}"]
    return flags


class Variant:
    """One build of a case, with a folder and a store of its own so that no job helps another."""

    def __init__(self, source: Path, folder: Path) -> None:
        folder.mkdir()
        shutil.copy(source, folder)
        self.program = str(folder / "program")
        self._folder = folder
        self._compile = [*comment(source, "Build"), source.name, "-o", "program"]
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("TRUECOST_")}
        self._env["TRUECOST_HOME"] = str(folder / "home")
        self._env["PATH"] = f"{BUILD / 'bin'}:{os.environ['PATH']}"

    def run(self, *command: str) -> str:
        done = subprocess.run(
            command, cwd=self._folder, env=self._env, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def build(self, *flags: str) -> None:
        self.run(*self._compile, *flags)

    def tune(self, *options: str) -> bool:
        """Leaves the program as an ordinary build gives it. Says whether a plan was accepted."""
        build = ["truecost-cc", *self._compile]
        job = ["--build", shlex.join(build), "--run", "./program", "--json", *options]
        try:
            result = json.loads(self.run("truecost", "tune", *job))
            os.remove(self.program)
            self.run(*build)
        finally:
            self.run("truecost", "stop")
        return bool(result["accepted"])


def measure(source: Path, folder: Path, budget: str, rounds: int) -> tuple[list[str], list[str]]:
    """The case's figures, and what is wrong with them."""
    bare, tuned, tti, best = (Variant(source, folder / n) for n in ("bare", "tuned", "tti", "best"))
    bare.build()
    best.build(*best_flags(source))
    accepted = tuned.tune("--budget", budget)
    tti_accepted = tti.tune("--budget", budget, "--tti-only")

    variants = (bare, tuned, tti, best)
    faults = [
        "output differs"
        for arguments in {(), tuple(comment(source, "Also check"))}
        if len({variant.run(variant.program, *arguments) for variant in variants}) > 1
    ]
    bare_times, tuned_times, tti_times, best_times = pairs.time_rounds(
        [[variant.program] for variant in variants], rounds
    )
    gain = pairs.speedup(bare_times, tuned_times)
    share_of_best = pairs.speedup(best_times, tuned_times)
    if accepted and gain.high < 1:
        faults.append("slower")
    if share_of_best.high < NEAR_BEST:
        faults.append("short of the best")
    return [
        str(gain) if accepted else "no plan",
        str(pairs.speedup(bare_times, tti_times)) if tti_accepted else "no plan",
        str(pairs.speedup(bare_times, best_times)) if best_flags(source) else "bare",
        str(share_of_best),
    ], faults


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    sources = {path.stem: path for path in sorted(CASES.iterdir()) if comment(path, "Build")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: all of {', '.join(sources)}")
    parser.add_argument("--budget", default="30s", help="for each job (default: 30s)")
    parser.add_argument("--rounds", type=pairs.round_count, default=15)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(sources):
        parser.error(f"no case {', '.join(sorted(unknown))}; choose from {', '.join(sources)}")

    heading = ("Case", "Tuned", "TTI overrides alone", "Best known", "Tuned against best", "Faults")
    print_row(*heading)
    print_row(*["---"] * len(heading))
    failed = False
    for name in options.cases or sources:
        with tempfile.TemporaryDirectory(prefix="truecost-case-") as folder:
            figures, faults = measure(sources[name], Path(folder), options.budget, options.rounds)
        print_row(f"`{name}`", *figures, ", ".join(faults) or "none")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
