#!/usr/bin/python3
"""Searches LLVM's options at random, for whole files and with no plugin, to find what truecost lacks.

The flags that it confirms go to a file, which `bench/suite.py --audit` times beside the tuned programs.
"""

import argparse
import filecmp
import json
import random
import shlex
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pairs
from suite import SOURCES, compile_command, require_packages
from workspace import BUILD, ROOT, Workspace, print_heading, print_row, workspace

Settings = dict[str, str]
NEW_SETTINGS = 7
LEAST_STEP = 1.012
KEPT_WITHOUT = 0.992
NOTABLE = 1.03


def read_options() -> dict[str, list[str]]:
    lines = [line.split() for line in (ROOT / "bench/audit.options").read_text().splitlines()]
    return {words[0]: words[1:] or [""] for words in lines if words and words[0] != "#"}


def flags_for(settings: Settings) -> list[str]:
    flags = []
    for option, value in sorted(settings.items()):
        if option == "tune":
            flags.append(f"-mtune={value}")
        elif option[0] in "+-":
            flags += ["-Xclang", "-target-feature", "-Xclang", option]
        else:
            flags += ["-mllvm", f"-{option}={value}"]
    return flags


class Audit:
    def __init__(self, here: Workspace, compile: list[str], arguments: list[str], cpu: int) -> None:
        self.here, self.compile, self.arguments, self.cpu = here, compile, arguments, cpu
        started = time.monotonic()
        here.run(*compile, "-o", "bare")
        self.build_limit = 5 + 4 * (time.monotonic() - started)
        here.run("cp", "bare", "best")
        self.best: Settings = {}
        self.trials = 0

    def gains(self, reference: str, other: str) -> float:
        """0 if the other fails, or prints something else."""
        commands = [["timeout", "20", f"./{name}", *self.arguments] for name in (reference, other)]
        (before, expected), (after, output) = self.here.run_at_once(commands, self.cpu)
        return before / after if output == expected else 0

    def adopts(self, settings: Settings, least_gain: float) -> bool:
        command = ["timeout", str(self.build_limit), *self.compile, *flags_for(settings), "-o", "next"]
        if subprocess.run(command, cwd=self.here.folder, capture_output=True).returncode != 0:
            return False
        is_same = filecmp.cmp(self.here.folder / "best", self.here.folder / "next", shallow=False)
        filecmp.clear_cache()
        seen: list[float] = []
        for _ in range(5):
            seen.append(1 if is_same else self.gains("best", "next"))
            if statistics.median(seen) < least_gain:
                return False
        self.here.run("mv", "next", "best")
        self.best = settings
        return True

    def prune(self, suspects: list[str]) -> None:
        """Takes back those that are idle or harmful, as most are, by halves."""
        if self.adopts({k: v for k, v in self.best.items() if k not in suspects}, KEPT_WITHOUT):
            return
        self.prune_parts(suspects)

    def prune_parts(self, suspects: list[str]) -> None:
        if len(suspects) > 1:
            self.prune(suspects[::2])
            self.prune(suspects[1::2])

    def search(self, seconds: float, chance: random.Random) -> None:
        options = read_options()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            drawn = {each: chance.choice(options[each]) for each in chance.sample(sorted(options), NEW_SETTINGS)}
            self.trials += 1
            if self.adopts(self.best | drawn, LEAST_STEP):
                self.prune_parts(list(drawn))

    def confirm(self, rounds: int) -> pairs.Speedup:
        return pairs.speedup([self.gains("bare", "best") for _ in range(rounds)], [1] * rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(SOURCES), help="of the suite, or source files")
    parser.add_argument("--arguments", type=shlex.split, default=[], help="for each run")
    parser.add_argument("--seconds", type=float, default=600, help="for each program (default: 600)")
    parser.add_argument("--cpus", type=int, nargs="+", default=[0], help="one program runs on each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=BUILD / "audit.json")
    options = parser.parse_args()
    require_packages([name for name in options.programs if name in SOURCES])

    confirmed: dict[str, list[str]] = {}
    winners: Counter[str] = Counter()
    waiting = iter(options.programs)

    def audit_on(cpu: int) -> None:
        for name in waiting:
            with workspace() as here:
                compile = compile_command(SOURCES.get(name) or Path(name).resolve())
                audit = Audit(here, compile, options.arguments, cpu)
                audit.search(options.seconds, random.Random(f"{name} {options.seed}"))
                gain = audit.confirm(11)
            if gain.value > NOTABLE and gain.low > 1:
                confirmed[name] = flags_for(audit.best)
                winners.update(list(audit.best))
                options.output.write_text(json.dumps(confirmed, indent=1))
            found = " ".join(f"{option}={value}".rstrip("=") for option, value in audit.best.items())
            print_row(f"`{name}`", audit.trials, gain, found)

    print_heading("Program", "Trials", "Gain", "Options")
    with ThreadPoolExecutor() as pool:
        list(pool.map(audit_on, options.cpus))
    print("\nIn most winners:", ", ".join(f"{option} ({count})" for option, count in winners.most_common(10)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
