#!/usr/bin/python3
"""Counts how often a job accepts a plan that gains nothing, and one that gains 3%.

The program's time is one chain of dependent multiplications, so every candidate is as fast as the
baseline. The gain is planted by giving 3% less work to a program that holds the plugin's stamp.
"""

import argparse

from workspace import print_heading, print_row, workspace

PROGRAM = r"""
#include <stdlib.h>
int main(int argc, char **argv) {
  unsigned long value = argc;
  for (long left = atol(argv[1]); left > 0; left--) value = value * value * value + 1;
  return value == 2;
}
"""
STEPS = 25_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=20)
    parser.add_argument("--budget", default="10s")
    options = parser.parse_args()
    print_heading("True gain", "Accepted", "Fewest trials in a job", "Mean noise of a pair")
    for gain in (0, 0.03):
        run = (
            f"if grep -q 'truecost [0-9a-f]' a; then ./a {round(STEPS / (1 + gain))}; "
            f"else ./a {STEPS}; fi"
        )
        results = []
        for seed in range(options.jobs):
            with workspace() as here:
                (here.folder / "a.c").write_text(PROGRAM)
                job = ["--budget", options.budget, "--seed", str(seed)]
                results.append(here.tune("truecost-cc clang-22 -O3 a.c -o a", run, *job))
        print_row(
            f"{gain:.0%}",
            f"{sum(result['accepted'] for result in results)} of {options.jobs}",
            min(result["trials"] for result in results),
            f"{sum(result['noise'] for result in results) / options.jobs:.1%}",
        )


if __name__ == "__main__":
    main()
