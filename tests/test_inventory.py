"""Each option, TTI query and CPU feature of the installed LLVM is a knob's, or is listed with a reason."""

import json
import re
import shutil
import subprocess
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from plans import BUILD

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not Path("/usr/lib/llvm-22").exists(), reason="the lists are of Debian's LLVM")
# A file, a table in it, a name that is listed there, and what the script calls it.
SAMPLES = [
    ("options.toml", "option", "enable-gvn-hoist", "option"),
    # No help text shows this one.
    ("options.toml", "option", "max-devirt-iterations", "option"),
    ("tti.toml", "query", "LSRWithInstrQueries", "TTI query"),
    ("features.toml", "x86", "slow-incdec", "x86 feature"),
    ("features.toml", "aarch64", "fuse-aes", "AArch64 feature"),
]


def inventory(*arguments):
    return subprocess.run([ROOT / "scripts/inventory", *arguments], capture_output=True, text=True)


@pytest.fixture
def lists(tmp_path):
    for file in (ROOT / "inventory").glob("*.toml"):
        shutil.copy(file, tmp_path)
    return tmp_path


def add_group(file, table, name, fields='kind = "open"\nreason = "None."'):
    file.write_text(f'{file.read_text()}\n[[{table}]]\n{fields}\nnames = ["{name}"]\n')


def only_fault(lists):
    done = inventory("--lists", lists)
    assert done.returncode == 1, done.stderr
    (fault,) = done.stdout.splitlines()
    return fault


def test_the_inventory_is_complete():
    done = inventory()
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("file, table, name, noun", SAMPLES)
def test_a_name_that_is_not_listed_is_found(lists, file, table, name, noun):
    (lists / file).write_text(re.sub(f'"{name}",?', "", (lists / file).read_text()))
    assert only_fault(lists).startswith(f"not listed: {noun} {name}")


@pytest.mark.parametrize("invented", ["invented", "invented-*"])
@pytest.mark.parametrize("file, table, name, noun", SAMPLES[1:])
def test_a_name_that_llvm_lacks_is_found(lists, file, table, name, noun, invented):
    add_group(lists / file, table, invented)
    assert only_fault(lists) == f"not in this LLVM: {noun} {invented}, from {file}"


@pytest.mark.parametrize(
    "file, table, name, first",
    [
        ("options.toml", "option", "enable-gvn-hoist", "options.toml"),
        ("options.toml", "option", "slp-threshold", "the knob slp.threshold"),
        ("tti.toml", "query", "getShuffleCost", "passes/tti/overlay.cpp"),
    ],
)
def test_a_name_that_is_listed_twice_is_found(lists, file, table, name, first):
    add_group(lists / file, table, name)
    assert re.fullmatch(f"listed twice: .* {name}, in {first} and in {file}", only_fault(lists))


@pytest.mark.parametrize(
    "fields, fault",
    [
        ('knob = "no.such"\nreason = "None."', "names the knob no.such, which does not exist"),
        ('kind = "odd"\nreason = "None."', "needs either a knob or a kind"),
        ('reason = "None."', "needs either a knob or a kind"),
        ('kind = "open"', "has no reason"),
    ],
)
def test_a_faulty_group_is_found(lists, fields, fault):
    file = lists / "options.toml"
    file.write_text(re.sub('"enable-gvn-hoist",?', "", file.read_text()))
    add_group(file, "option", "enable-gvn-hoist", fields)
    assert fault in only_fault(lists)


def test_a_version_that_is_not_installed_is_an_error():
    done = inventory("--llvm-version", "999")
    assert done.returncode == 2
    assert "cannot run llvm-config-999" in done.stderr


def test_no_pattern_would_hide_a_new_threshold():
    groups = tomllib.loads((ROOT / "inventory/options.toml").read_text())["option"]
    patterns = [name for group in groups for name in group["names"] if "*" in name]
    deciding = [group for group in groups if group.get("kind") in (None, "open", "aarch64", "fixed", "limit")]
    names = [name for group in deciding for name in group["names"]]
    assert not [name for name in names if "*" in name]
    siblings = {name.split("-")[0] + "-new-threshold" for name in names}
    assert not [(name, pattern) for name in siblings for pattern in patterns if fnmatchcase(name, pattern)]


def test_the_page_names_only_knobs_that_exist():
    knobs = json.loads(subprocess.check_output([BUILD / "bin/truecost", "knobs", "--json"]))
    table = (ROOT / "docs/internals/inventory.md").read_text().partition("| Decision |")[2]
    named = set(re.findall(r"`(\w+\.[\w-]+)`", table))
    assert named and named <= {knob["name"] for knob in knobs}
