import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))


@pytest.fixture(scope="session")
def fuzz(tmp_path_factory):
    """Runs scripts/fuzz on one core, and gives the ended process and its summary."""

    def run(*options):
        summary = tmp_path_factory.mktemp("fuzz") / "summary.json"
        command = [ROOT / "scripts/fuzz", "--jobs", "1", "--json", summary, *map(str, options)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.stderr == ""
        return done, json.loads(summary.read_text()) if summary.exists() else None

    return run
