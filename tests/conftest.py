"""Fixtures shared by all tests that drive the built programs."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("TRUECOST_BUILD_DIR", Path(__file__).parents[1] / "build"))


class Project:
    """An empty folder with a truecost home of its own, and the programs on PATH."""

    def __init__(self, root):
        self.folder = root / "project"
        self.folder.mkdir()
        self.home = root / "home"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("TRUECOST_")}
        self.env["TRUECOST_HOME"] = str(self.home)
        # So that no test's phrase is wrapped.
        self.env["COLUMNS"] = "2000"
        self.env["PATH"] = f"{BUILD / 'bin'}:{os.environ['PATH']}"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def start(self, command):
        """In the background."""
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    def run(self, command, check=True, **options):
        """Runs a shell command, or a list of arguments."""
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        assert not check or done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done


@pytest.fixture
def other(tmp_path):
    """Another machine, as far as truecost can tell."""
    (tmp_path / "other").mkdir()
    made = Project(tmp_path / "other")
    yield made
    made.run("truecost stop", check=False)


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.run("truecost stop", check=False)
