#!/usr/bin/python3
"""Holds the knobs and the lists in inventory/ against an installed LLVM; see docs/internals/inventory.md."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TRUECOST_BUILD_DIR", ROOT / "build"))
OVERLAY = "passes/tti/overlay.cpp"
# The overlay answers these for older versions of LLVM.
FORMER_QUERIES = {"getGatherScatterOpCost", "getMaskedMemoryOpCost"}

# A group has `knob` or one of the other kinds.
OUTCOMES = {
    "own": "a knob's own",
    "knob": "reached through a knob",
    "open": "profit, with no knob yet",
    "aarch64": "profit, on AArch64 only",
    "fixed": "read once",
    "unsafe": "not safe",
    "limit": "limits compile time",
    "legality": "legality or ABI",
    "off": "not in the -O3 pipeline",
    "unrelated": "unrelated",
}
KINDS = [outcome for outcome in OUTCOMES if outcome not in ("own", "knob")]

# No flag of clang, opt or llc shows the options that are ReallyHidden, so this plugin asks for them.
OPTION_LISTER = r"""
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>

__attribute__((constructor)) static void list_options() {
  for (const auto& entry : llvm::cl::getRegisteredOptions()) {
#if LLVM_VERSION_MAJOR < 22
    llvm::outs() << entry.getKey();
#else
    llvm::outs() << entry.first;
#endif
    llvm::outs() << '\t' << entry.second->HelpStr.split('\n').first << '\n';
  }
  llvm::outs().flush();
}
"""


class Failure(Exception):
    """The check could not be made."""


@dataclass(frozen=True)
class Entry:
    """A name or a pattern that is accounted for."""

    name: str
    outcome: str
    source: str


@dataclass(frozen=True)
class Section:
    """One kind of thing that LLVM has. `installed` maps each to LLVM's description of it."""

    title: str
    noun: str
    installed: dict[str, str]
    entries: list[Entry]


def run(*command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise Failure(f"{command[0]} failed:\n{done.stderr.rstrip()}")
    return done


def without_comments(source: Path) -> str:
    return re.sub(r"//[^\n]*|/\*.*?\*/", "", source.read_text(), flags=re.DOTALL)


def installed_options(version: int, headers: Path) -> dict[str, str]:
    clang = f"clang-{version}"
    digest = hashlib.sha256((OPTION_LISTER + run(clang, "--version").stdout).encode()).hexdigest()
    lister = BUILD / "inventory" / f"options-{digest[:16]}.so"
    if not lister.exists():
        lister.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=lister.parent) as scratch:
            fresh = Path(scratch) / lister.name
            flags = ["-xc++", "-std=c++17", "-fno-exceptions", "-fPIC", "-shared", "-nostdlib"]
            run(clang, *flags, f"-I{headers}", "-", "-o", fresh, text=OPTION_LISTER)
            fresh.replace(lister)
    listing = run(clang, f"-fplugin={lister}", "-fsyntax-only", "-xc", "-").stdout
    return dict(re.findall(r"^(\S+)\t(.*)", listing, re.MULTILINE))


def installed_queries(headers: Path) -> dict[str, str]:
    header = headers / "llvm/Analysis/TargetTransformInfo.h"
    found = re.search(r"^class TargetTransformInfo \{(.*?)^\};", without_comments(header), re.DOTALL | re.MULTILINE)
    if found is None:
        raise Failure(f"{header}: found no class TargetTransformInfo")
    body, nested = found[1], 1
    while nested:
        body, nested = re.subn(r"\{[^{}]*\}", ";", body)
    parts = re.split(r"\b(public|protected|private):", body)
    public = ";".join(text for access, text in zip(parts[1::2], parts[2::2]) if access == "public")
    # A name with no small letter is a macro.
    methods = (re.search(r"\b(\w*[a-z]\w*)\(", declaration) for declaration in public.split(";"))
    return {method[1]: "" for method in methods if method and method[1] not in ("TargetTransformInfo", "static_assert")}


def installed_features(version: int, target: str) -> dict[str, str]:
    listing = run(f"llc-{version}", f"-mtriple={target}", "-mattr=help", "-o", os.devnull).stderr
    return dict(re.findall(r"^  (\S+) +- (.*)", listing.partition("Available features")[2], re.MULTILINE))


def read_list(path: Path, table: str, knobs: set[str], faults: list[str]) -> list[Entry]:
    try:
        groups = tomllib.loads(path.read_text()).get(table, [])
    except tomllib.TOMLDecodeError as error:
        raise Failure(f"{path}: {error}") from error
    entries = []
    for number, group in enumerate(groups, 1):
        names = group.get("names")
        if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
            raise Failure(f"{path}: group {number} of [[{table}]] needs a list of names")
        where = f"{path.name}: the group of {names[0]}"
        if not group.get("reason"):
            faults.append(f"{where} has no reason")
        if ("knob" in group) == ("kind" in group) or group.get("kind", KINDS[0]) not in KINDS:
            faults.append(f"{where} needs either a knob or a kind: {', '.join(KINDS)}")
        elif "knob" in group and group["knob"] not in knobs:
            faults.append(f"{where} names the knob {group['knob']}, which does not exist")
        entries += [Entry(name, group.get("kind", "knob"), path.name) for name in names]
    return entries


def read_sections(version: int, lists: Path, faults: list[str]) -> list[Section]:
    knobs = json.loads(run(BUILD / "bin/truecost", "knobs", "--json").stdout)
    headers = Path(run(f"llvm-config-{version}", "--includedir").stdout.strip())

    def listed(file: str, table: str, own: dict[str, str]) -> list[Entry]:
        entries = [Entry(name, "own", source) for name, source in own.items()]
        return entries + read_list(lists / file, table, {knob["name"] for knob in knobs}, faults)

    options = {name: f"the knob {knob['name']}" for knob in knobs for name in knob["llvm_options"]}
    features = {knob["cpu_feature"]: f"the knob {knob['name']}" for knob in knobs if knob["cpu_feature"]}
    overridden = re.findall(r"(\w+)\([^;{}]*\)\s*const\s*{", without_comments(ROOT / OVERLAY).split("private:")[0])
    queries = dict.fromkeys(set(overridden) - FORMER_QUERIES, OVERLAY)
    return [
        Section("options", "option", installed_options(version, headers), listed("options.toml", "option", options)),
        Section("TTI", "TTI query", installed_queries(headers), listed("tti.toml", "query", queries)),
        Section("x86", "x86 feature", installed_features(version, "x86_64"), listed("features.toml", "x86", features)),
        Section(
            "AArch64", "AArch64 feature", installed_features(version, "aarch64"), listed("features.toml", "aarch64", {})
        ),
    ]


def count_outcomes(section: Section, faults: list[str]) -> Counter[str]:
    """A name that is spelled out goes before any pattern, and the first pattern before later ones."""
    entries: dict[str, Entry] = {}
    for entry in section.entries:
        first = entries.setdefault(entry.name, entry)
        if first is not entry:
            faults.append(f"listed twice: {section.noun} {entry.name}, in {first.source} and in {entry.source}")
    patterns = [name for name in entries if "*" in name]
    unused = set(entries)
    outcomes: Counter[str] = Counter()
    for name, description in sorted(section.installed.items()):
        matches = [name] if name in entries else [each for each in patterns if fnmatchcase(name, each)]
        if not matches:
            faults.append(f"not listed: {section.noun} {name}" + (f" ({description})" if description else ""))
        else:
            unused.discard(matches[0])
            outcomes[entries[matches[0]].outcome] += 1
    faults += [f"not in this LLVM: {section.noun} {name}, from {entries[name].source}" for name in sorted(unused)]
    return outcomes


def print_table(heading: str, columns: dict[str, Counter[str]]) -> None:
    rows: list[list[str | int]] = [[heading, *columns]]
    rows += [[label, *(counts[outcome] for counts in columns.values())] for outcome, label in OUTCOMES.items()]
    rows.append(["all", *(counts.total() for counts in columns.values())])
    for label, *cells in rows:
        print(f"{label:<25}" + "".join(f"{cell:>9}" for cell in cells))


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/inventory", description=__doc__)
    parser.add_argument("--llvm-version", type=int, default=22, help="the major version (default: 22)")
    parser.add_argument("--lists", type=Path, default=ROOT / "inventory", help="another folder of lists")
    arguments = parser.parse_args()
    faults: list[str] = []
    try:
        sections = read_sections(arguments.llvm_version, arguments.lists, faults)
    except (Failure, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    columns = {section.title: count_outcomes(section, faults) for section in sections}
    if faults:
        print("\n".join(faults))
        return 1
    print_table(f"LLVM {arguments.llvm_version}", columns)
    return 0


if __name__ == "__main__":
    sys.exit(main())
