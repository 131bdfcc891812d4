"""What the benchmarks share: a folder with a store of its own, so that no job helps another."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TRUECOST_BUILD_DIR", ROOT / "build")).resolve()
PLUGIN = BUILD / "lib/truecost/truecost-plugin.so"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("TRUECOST_")}
        self.env["TRUECOST_HOME"] = str(folder / "home")
        self.use(BUILD)

    def use(self, build: Path) -> None:
        self.env["PATH"] = f"{build / 'bin'}:{os.environ['PATH']}"

    def run(self, *command: str) -> str:
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def run_at_once(self, commands: list[list[str]], cpu: int) -> list[tuple[float, bytes]]:
        """Each one's CPU time and output. They take turns on one CPU, so its drift hits all."""
        pinned = [["taskset", "-c", str(cpu), *each] for each in commands]
        children = [
            subprocess.Popen(each, cwd=self.folder, env=self.env, stdout=subprocess.PIPE)
            for each in pinned
        ]
        results = []
        for child in children:
            with child:
                output = child.stdout.read() if child.stdout else b""
                usage = os.wait4(child.pid, 0)[2]
            results.append((usage.ru_utime + usage.ru_stime, output))
        return results

    def tune(self, build: str, run: str, *options: str) -> dict[str, Any]:
        job = ["truecost", "tune", "--json", "--build", build, "--run", run, *options]
        result: dict[str, Any] = json.loads(self.run(*job))
        return result

    def tuned_program(self, compile: list[str], name: str, *options: str) -> dict[str, Any]:
        """Tunes from an empty store, then makes `name` by an ordinary build through the wrapper."""
        self.forget()
        build = ["truecost-cc", *compile, "-o", name]
        result = self.tune(shlex.join(build), f"./{name}", *options)
        (self.folder / name).unlink()
        self.run(*build)
        return result

    def forget(self) -> None:
        self.run("truecost", "stop")
        shutil.rmtree(self.folder / "home", ignore_errors=True)

    def machine_code(self, name: str) -> str:
        """The names of its instructions, less the padding, so that addresses make no difference."""
        listing = self.run("llvm-objdump-22", "-d", "--no-show-raw-insn", name)
        return " ".join(re.findall(r"^ +[0-9a-f]+:\s+(?!nop|int3)(\S+)", listing, re.MULTILINE))

    def program(self, name: str) -> list[str]:
        return [str(self.folder / name)]


@contextmanager
def workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="truecost-bench-") as folder:
        made = Workspace(Path(folder))
        try:
            yield made
        finally:
            made.forget()


def comment(source: Path, key: str) -> list[str]:
    """The words of a source file's `KEY:` comment."""
    found = re.search(rf"^(?://|!) {key}: (.*)$", source.read_text(), re.MULTILINE)
    return shlex.split(found[1]) if found else []


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
