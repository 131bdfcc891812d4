"""Programs to tune. Their score is the size of their hot code, so no test depends on a clock."""

import json
import os
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from fake_daemon import Job, JobState, call
from plans import plugin_flags

KERNEL = """
__attribute__((noinline)) void kernel(int *restrict out, const int *restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] = out[i] * 3 + (in[i] ^ i);
}
"""

# It runs for just long enough to be timed, on any CPU.
MAIN = """
#include <stdio.h>
#include <string.h>
#include <time.h>
void kernel(int *restrict out, const int *restrict in, int n);
static int in[4096] = {3, 1, 4, 1, 5, 9}, out[4096];
int main(int argc, char **argv) {
  do {
    memset(out, 0, sizeof out);
    for (int r = 0; r < 999; r++) kernel(out, in, 4096 - argc);
  } while (clock() < CLOCKS_PER_SEC / 60);
  printf("sum %d\\n", out[5] + out[4000]);
}
"""

MAKEFILE = """
CC = truecost-cc clang-22
CFLAGS = -O3 -fwrapv
a: main.o libkernel.a
\t$(CC) main.o libkernel.a -o a
libkernel.a: kernel.o
\tar rcs $@ $^
"""

BUILD = "truecost-cc clang-22 -O3 -fwrapv main.c kernel.c -o a"
# The vectorizer's first few settings are sure to hold one that makes a loop larger.
BY_SIZE = ["--maximize", r"size (\d+)", "--transform", "loop-vectorize"]
# The job then sees no link, and so calls the build for every trial.
UNPATCHED = "unset COMPILER_PATH; "
# A trial may have a local symbol under a longer name.
PLAIN_NAME = '{ sub(/[.]llvm[.].*/, "", $8) }'
IS_TUNED = "grep -q 'truecost [0-9a-f]' a"
HANG = "sleep 600 & echo $! >> sleepers; wait"
WAIT = "touch waiting; until [ -e go ]; do sleep 0.02; done"


def when_tuned(command):
    return f" && if {IS_TUNED}; then {command}; fi"


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def sized(command="./a", image="a", symbol="kernel"):
    """Runs the command, then prints the size of a function."""
    # Not nm, which loads all of LLVM as a plugin.
    return f"{command} && readelf -sW {image} | awk '{PLAIN_NAME} $8 == \"{symbol}\" && !seen++ {{ print \"size\", $3 }}'"


def write_program(project):
    project.write("kernel.c", KERNEL)
    project.write("main.c", MAIN)
    project.write("Makefile", MAKEFILE)


def tune_command(build=BUILD, run="./a", options=(), trials=4, budget="3m"):
    return ["truecost", "tune", "--json", "--build", build, "--run", run,
            "--budget", budget, "--max-trials", str(trials), *options]  # fmt: skip


def tune(project, *arguments, **named):
    done = project.run(tune_command(*arguments, **named))
    return json.loads(done.stdout) | {"stderr": done.stderr}


def code_size(project, **named):
    return int(project.run(sized("true", **named)).stdout.split()[1])


def is_tuned(project):
    return project.run(IS_TUNED, check=False).returncode == 0


def query(project, sql):
    with closing(sqlite3.connect(f"file:{project.home}/truecost.db?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def state_of(project, job=1):
    return JobState.Name(query(project, f"SELECT state FROM jobs WHERE id = {job}")[0][0])[10:].lower()


def stored_jobs(project, rows="jobs"):
    return [Job.FromString(record) for (record,) in query(project, f"SELECT record FROM {rows}")]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def kill_daemon(project, pid=None):
    pid = pid or call(project.home, "GetStatus").pid
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_running(pid) and not (project.home / "trial-outputs").exists())


def isa_of(project, command):
    for old in project.folder.glob("logs/*"):
        old.unlink()
    compiler, *rest = command.split()
    flags = plugin_flags(compiler, project.folder, [], watch=["*"])
    project.run([compiler, *flags, "-mllvm", "-truecost-prices", *rest])
    [log] = project.folder.glob("logs/*")
    return json.loads(log.read_text())["functions"][0]["isa"]
