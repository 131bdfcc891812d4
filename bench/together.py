#!/usr/bin/python3
"""Puts seven cases of the vectorizers and of selects into one file, tunes that, and times each case in it against
its own best known build. It fails if an output differs, or if the whole interval shows a case to
be more than 5% slower than its best."""

import argparse
import re
import sys
from pathlib import Path

import pairs
from cases import CASES, NEAR_BEST, best_flags
from workspace import Workspace, print_heading, print_row, workspace

NAMES = ["byte_dot", "chunk_blend", "first_match", "lane_hash", "narrow_lanes", "rare_select", "sorted_lookup"]
COMPILE = ["clang-22", "-O3", "-march=x86-64-v3"]
DRIVER = """
#include <string.h>
int main(int argc, char **argv) {{
{calls}
}}
"""
CALL = '  if (argc == 1 || strcmp(argv[1], "{name}") == 0) {name}_main(1, argv);'


def shortened(source: Path, parts: int) -> str:
    """So that all cases together run for about as long as one did."""
    return re.sub(r"(?<=REPS = )\d+", lambda reps: str(int(reps[0]) // parts), source.read_text())


def renamed(text: str, prefix: str, here: Workspace) -> str:
    (here.folder / "one.c").write_text(text)
    here.run("clang-22", "-c", "one.c")
    names = here.run("nm", "--defined-only", "--just-symbols", "one.o").split()
    names += re.findall(r"enum \{ (\w+)", text)
    text = re.sub(r"int main\(.*\)", "__attribute__((noinline)) int main(int argc, char** argv)", text)
    return re.sub(rf"\b({'|'.join(map(re.escape, names))})\b", rf"{prefix}_\1", text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-trials", default="40")
    parser.add_argument("--rounds", type=pairs.round_count, default=31)
    options = parser.parse_args()
    sources = [CASES / f"{name}.c" for name in NAMES]
    failed = False
    with workspace() as here:
        parts = []
        for source in sources:
            parts.append(renamed(shortened(source, len(sources)), source.stem, here))
            here.run(*COMPILE, *best_flags(source), "one.c", "-o", source.stem)
        calls = "\n".join(CALL.format(name=source.stem) for source in sources)
        (here.folder / "all.c").write_text("".join(parts) + DRIVER.format(calls=calls))
        here.run(*COMPILE, "all.c", "-o", "bare")
        job = here.tuned_program([*COMPILE, "all.c"], "tuned", "--max-trials", options.max_trials)
        print(f"{job['speedup']:.2f}x in {job['trials']} trials and {job['seconds']:.0f} s\n")

        print_heading("Case", "Tuned", "Tuned against its own best")
        for name in (source.stem for source in sources):
            commands = [[*here.program(each), name] for each in ("bare", "tuned")]
            commands.append(here.program(name))
            if len({here.run(*command) for command in commands}) > 1:
                sys.exit(f"{name}: the output differs")
            bare, tuned, best = pairs.time_rounds(commands, options.rounds)
            print_row(f"`{name}`", pairs.speedup(bare, tuned), pairs.speedup(best, tuned))
            failed |= pairs.speedup(best, tuned).high < NEAR_BEST
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
