"""The commands of the guide and the recipes, as they are printed there."""

import re
import shutil
import socket
from pathlib import Path

import pytest
from long_checks import long

ROOT = Path(__file__).parents[2]


def steps_in(text):
    """Each file that a page writes, and each command with the output that it shows."""
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if kind == "toml" and block.startswith("# truecost.toml"):
            # The first few trials find the gain, and more would only take time.
            yield f"cat > truecost.toml <<'END'\n{block}max-trials = 4\nEND", ""
        elif kind == "console":
            yield from re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block)


def follow(project, text):
    shutil.copytree(ROOT / "examples/digest", project.folder, dirs_exist_ok=True)
    # Debian's Python is the one that has its headers.
    project.env["PATH"] = project.env["PATH"].replace(":", ":/usr/bin:", 1)
    project.env |= {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    project.run("git init -q && git add . && git commit -qm start")
    steps = list(steps_in(text))
    assert len(steps) > 2
    for command, shown in steps:
        done = project.run(command, check=False)
        said = done.stdout + done.stderr
        assert (done.returncode != 0) == ("Failed:" in shown), f"{command}\n{said}"
        for phrase in re.findall(r"(?m)^(Accepted:|Passed: \w+ \w+|Failed: \w+ \w+|Wrote .*|truecost-cc: .*:)", shown):
            assert phrase in said, command


def test_the_guide(project):
    follow(project, (ROOT / "docs/guide.md").read_text())


@pytest.mark.parametrize("title", ["A server", "A Python extension"])
@long
def test_a_recipe(project, title):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    recipe = (ROOT / "docs/recipes.md").read_text().split(f"\n## {title}\n")[1].split("\n## ")[0]
    follow(project, recipe.replace("8080", str(port)))
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
