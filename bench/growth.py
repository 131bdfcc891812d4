#!/usr/bin/python3
"""Shows how a job's cost grows with the number of hot functions, and of source files."""

import argparse
import os
import re
import time
from pathlib import Path

from workspace import Workspace, print_heading, print_row, workspace

HOT = """
__attribute__((noinline)) int hot{i}(const unsigned char *a, const signed char *b, int n) {{
  int sum = {i};
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}}
"""
MAIN = """
#include <stdio.h>
static unsigned char a[4096];
static signed char b[4096];
int main(int argc, char **argv) {{
  unsigned sum = 0;
  for (int r = 0; r < {rounds}; r++) {{
    a[r % 4096] = r, b[r % 4096] = r * 3;
    {calls}
  }}
  printf("%u\\n", sum);
}}
"""
MAKEFILE = """
CC = truecost-cc clang-22
CFLAGS = -O3 -march=native
MAKEFLAGS += --no-builtin-rules
a: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) $^ -o $@
%.o: %.c
\t$(CC) $(CFLAGS) -c $< -o $@
"""


def write_project(folder: Path, functions: int, files: int) -> None:
    numbers = range(functions)
    (folder / "hot.c").write_text("".join(HOT.format(i=i) for i in numbers))
    declarations = "".join(f"int hot{i}(const void *, const void *, int);\n" for i in numbers)
    calls = "".join(f"sum += hot{i}(a, b, 4097 - argc);" for i in numbers)
    (folder / "main.c").write_text(declarations + MAIN.format(rounds=250_000 // functions, calls=calls))
    for i in range(files - 2):
        (folder / f"cold{i}.c").write_text(f"int cold{i}(int x) {{ return x * {i}; }}\n")
    (folder / "Makefile").write_text(MAKEFILE)


def daemon_peak_megabytes(here: Workspace) -> int:
    pid = re.findall(r"(?:pid|process) +(\d+)", here.run("truecost", "status"))[0]
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-trials", default="12")
    options = parser.parse_args()
    print_heading(
        "Hot functions", "Files", "Trials", "Speed-up", "Whole job", "A bare build",
        "Each trial, less that build", "Daemon's MB",
    )  # fmt: skip
    for functions, files in ((20, 100), (200, 100), (20, 1000)):
        with workspace() as here:
            write_project(here.folder, functions, files)
            make = f"make -s -j{os.cpu_count()}"
            started = time.perf_counter()
            here.run(*make.split())
            bare_build = time.perf_counter() - started
            job = here.tune(make, "./a", "--max-trials", options.max_trials)
            print_row(
                functions,
                files,
                job["trials"],
                f"{job['speedup']:.2f}x",
                f"{job['seconds']:.0f} s",
                f"{bare_build:.1f} s",
                f"{(job['seconds'] - bare_build) / max(1, job['trials']):.1f} s",
                daemon_peak_megabytes(here),
            )


if __name__ == "__main__":
    main()
