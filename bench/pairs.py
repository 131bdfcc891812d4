#!/usr/bin/python3
"""Times commands against the first in shuffled rounds, independently of truecost's own statistics.

A shared machine's speed drifts within a second, so only neighbouring runs are compared.

Example: bench/pairs.py ./bare ./tuned
"""

import argparse
import math
import random
import shlex
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass

Command = Sequence[str]
CONFIDENCE = 0.95
# The fewest values whose extremes enclose the median with that confidence.
FEWEST_ROUNDS = 6


@dataclass(frozen=True)
class Speedup:
    """The median of the paired ratios, with its confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f}x ({self.low:.2f} to {self.high:.2f})"


def speedup(reference: Sequence[float], other: Sequence[float]) -> Speedup:
    """The interval is the sign test's, which assumes nothing of the noise."""
    ratios = sorted(a / b for a, b in zip(reference, other, strict=True))
    count = len(ratios)
    if count < FEWEST_ROUNDS:
        raise ValueError(f"an interval needs at least {FEWEST_ROUNDS} rounds")
    outside = 0
    while 2 * sum(math.comb(count, k) for k in range(outside + 2)) / 2**count <= 1 - CONFIDENCE:
        outside += 1
    return Speedup(statistics.median(ratios), ratios[outside], ratios[-1 - outside])


def time_rounds(commands: Sequence[Command], rounds: int, seed: int = 0) -> list[list[float]]:
    """Each command's wall time in each round, after one round of warming up."""
    order = list(range(len(commands)))
    shuffler = random.Random(seed)
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(1 + rounds):
        shuffler.shuffle(order)
        for index in order:
            start = time.perf_counter()
            subprocess.run(commands[index], stdout=subprocess.DEVNULL, check=True)
            times[index].append(time.perf_counter() - start)
    return [own[1:] for own in times]


def round_count(text: str) -> int:
    if int(text) < FEWEST_ROUNDS:
        raise argparse.ArgumentTypeError(f"an interval needs at least {FEWEST_ROUNDS}")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference")
    parser.add_argument("others", nargs="+")
    parser.add_argument("--rounds", type=round_count, default=15)
    options = parser.parse_args()
    commands = [shlex.split(text) for text in (options.reference, *options.others)]
    reference, *others = time_rounds(commands, options.rounds)
    print(f"{statistics.median(reference):.3f} s  {options.reference}")
    for text, times in zip(options.others, others):
        print(f"{statistics.median(times):.3f} s  {text}  {speedup(reference, times)}")


if __name__ == "__main__":
    main()
