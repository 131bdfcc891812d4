"""Runs one command under a limit on its CPU time, which a busy machine does not use up."""

import contextlib
import os
import resource
import shlex
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = tuple[str, ...]

# Only for a process that waits for ever, and so uses no CPU.
WALL_SECONDS = 600
LOGS = "logs"

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TRUECOST_")}
# The first saves seconds at each crash. The second also has the plugin verify the IR in a link.
ENVIRONMENT |= {"LLVM_DISABLE_SYMBOLIZATION": "1", "TRUECOST_LINK_LOGS": LOGS}


@dataclass(frozen=True)
class Ended:
    status: int
    output: str
    errors: str

    @property
    def hung(self) -> bool:
        return self.status == -signal.SIGKILL


def run(command: Sequence[str], folder: Path, cpu_seconds: int) -> Ended:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    ) as process:
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        try:
            output, errors = process.communicate(timeout=WALL_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, errors = process.communicate()
    return Ended(process.returncode, output, errors)


_jobs: dict[Command, Command] = {}


def without_driver(command: Command, folder: Path) -> Command:
    """The one job that a compiler's driver would start. Its paths are relative, so any folder can use it."""
    if command not in _jobs:
        listing = run([*command, "-###"], folder, 10).errors
        jobs = [line for line in listing.splitlines() if line.startswith(' "')]
        if len(jobs) != 1:
            raise OSError(f"{shlex.join(command)} is not one job: {listing}")
        _jobs[command] = tuple(shlex.split(jobs[0]))
    return _jobs[command]
