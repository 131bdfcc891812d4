#!/usr/bin/python3
"""What the wrapper costs a compile, beside ccache, and a whole build, beside the bare compiler."""

import argparse
import json
import os
import random
import re
import secrets
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from workspace import PLUGIN, Workspace, print_heading, print_row, workspace

STUB = """
#include <stdio.h>
int main(int count, char** words) { if (count == 2) puts("clang version %s"); }
"""
SOURCE = """
#include <algorithm>
#include <vector>
long work%d(std::vector<int>& values, int step) {
  long sum = 0;
  for (int& value : values) sum += value = value * step + %d;
  std::sort(values.begin(), values.end());
  return sum;
}
"""
FILES = 200
TUNED_FILES = 10
ROUNDS = 400


def write_sources(here: Workspace) -> None:
    for index in range(FILES):
        (here.folder / f"f{index}.cpp").write_text(SOURCE % (index, index))
    objects = " ".join(f"f{index}.o" for index in range(FILES))
    (here.folder / "Makefile").write_text(f"CXXFLAGS = -O3 -MMD\nall: {objects}\n")


def import_plan(here: Workspace, version: str) -> None:
    """An override for the function of each of the first files."""
    status = here.run("sh", "-c", "truecost calibrate --budget 0.01s; truecost status")
    target = status.split("target")[1].split()[0]
    own = here.run("truecost", "--version").split()[1]
    text = f'format = 1\ntarget = "{target}"\nllvm = "{version}"\nplugin = "{own}"\n'
    for index in range(TUNED_FILES):
        here.run("clang++-22", "-O3", "-c", f"f{index}.cpp", f"-fpass-plugin={PLUGIN}",
                 "-mllvm", f"-truecost-log=log{index}")  # fmt: skip
        [log] = (here.folder / f"log{index}").iterdir()
        for function in json.loads(log.read_text())["functions"]:
            if "work" in function["name"]:
                text += (
                    f'[[function]]\nfile = "f{index}.cpp"\nsymbol = "{function["name"]}"\n'
                    f'compiler = "clang"\nflags = "-O3"\nfingerprint = "{function["fingerprint"]}"\n'
                    'set = [{ knob = "vectorize.width", value = 2 }]\n'
                )
    (here.folder / "plan").write_text(text)
    here.run("truecost", "import", "plan")


@contextmanager
def shared_daemon(here: Workspace) -> Iterator[dict[str, str]]:
    """Serves the plans on loopback, and gives a builder's variables."""
    here.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=server",
             "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "certificate")  # fmt: skip
    token = secrets.token_hex()
    (here.folder / "tokens").write_text(token)
    (here.folder / "server.toml").write_text(
        'listen = "127.0.0.1:0"\ncertificate = "certificate"\nkey = "key"\npublish_tokens = "tokens"'
    )
    home = f"TRUECOST_HOME={here.folder}/server"
    command = ["env", home, "truecostd", "--config", "server.toml"]
    with subprocess.Popen(command, cwd=here.folder, env=here.env, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            next(line for line in daemon.stderr or [] if " serves " in line)
            [port] = re.findall(r"on port (\d+)", here.run("env", home, "truecost", "status"))
            variables = {"TRUECOST_SERVER": f"127.0.0.1:{port}", "TRUECOST_TOKEN": token, "TRUECOST_CA": "certificate"}
            here.run("env", *(f"{name}={value}" for name, value in variables.items()), "truecost", "publish")
            yield variables | {"TRUECOST_STRICT": "1"}
        finally:
            daemon.terminate()


def print_cost_per_compile(here: Workspace, version: str, shared: dict[str, str]) -> None:
    """The compiler is a program that does nothing, so that all else stands out."""
    (here.folder / "stub.c").write_text(STUB % version)
    here.run("clang-22", "-O2", "-static", "stub.c", "-o", "clang")
    tuned, untuned = (["./clang", "-O3", "-c", f"f{index}.cpp"] for index in (0, FILES - 1))
    plan_file = {"TRUECOST_PLAN": str(here.folder / "plan")}
    cases: dict[str, tuple[list[str], dict[str, str]]] = {
        "bare": (tuned, {}),
        "ccache, switched off": (["ccache", *tuned], {"CCACHE_DISABLE": "1"}),
        "no plan": (["truecost-cc", *untuned], {}),
        "a plan from the daemon": (["truecost-cc", *tuned], {}),
        "a plan from `TRUECOST_PLAN`": (["truecost-cc", *tuned], plan_file),
        "a committed plan": (["truecost-cc", *tuned[:-1], "committed/f0.cpp"], {}),
        "a plan from a shared daemon, over TLS": (["truecost-cc", *tuned], shared),
        "an edited file with a plan, which asks the daemon": (["truecost-cc", *tuned[:-1], "edited/f1.cpp"], {}),
    }
    here.run("sh", "-c", "mkdir edited committed && cp f0.cpp plan committed")
    (here.folder / "committed/truecost.toml").write_text('plan = "plan"')
    times: dict[str, list[float]] = {name: [] for name in cases}
    for turn in range(ROUNDS):
        (here.folder / "edited/f1.cpp").write_text(f"int version{turn};")
        for name in random.Random(turn).sample(list(cases), len(cases)):
            command, variables = cases[name]
            start = time.perf_counter()
            subprocess.run(command, cwd=here.folder, env=here.env | variables, check=True)
            times[name].append(time.perf_counter() - start)
    print_heading("Compile", "Added wall time")
    for name in list(cases)[1:]:
        added = statistics.median(own - bare for own, bare in zip(times[name], times["bare"]))
        print_row(name, f"{1000 * added:.1f} ms")


def print_whole_build(here: Workspace, rounds: int) -> None:
    builds = []
    for folder, compiler in [("bare", "clang++-22"), ("wrapped", "truecost-cc clang++-22")]:
        (here.folder / folder).mkdir()
        builds.append(["make", "-sB", "-C", folder, "-f", "../Makefile", "VPATH=..", f"CXX={compiler}"])
    ratios = []
    for _ in range(rounds):
        bare, wrapped = here.run_at_once(builds, max(os.sched_getaffinity(0)))
        ratios.append(wrapped[0] / bare[0])
    if b"truecost " not in (here.folder / "wrapped/f0.o").read_bytes():
        raise SystemExit("the plan was not applied")
    print(f"\n{FILES} files, {bare[0]:.0f} s of CPU time bare. Through the wrapper, in each round:")
    print(", ".join(f"{ratio - 1:+.1%}" for ratio in ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builds", type=int, default=3, help="rounds of whole builds (default: 3)")
    options = parser.parse_args()
    with workspace() as here:
        version = here.run("clang-22", "-dumpversion").strip()
        write_sources(here)
        import_plan(here, version)
        with shared_daemon(here) as shared:
            print_cost_per_compile(here, version, shared)
        if options.builds > 0:
            print_whole_build(here, options.builds)


if __name__ == "__main__":
    main()
