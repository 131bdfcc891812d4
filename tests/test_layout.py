"""The folders depend on each other in one direction, and messages stay at the edges."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each may include the ones before it.
LAYERS = [
    "support/", "models/", "proto/", "passes/",
    *(f"daemon/{name}/" for name in "store perf binary check build patch nodes context profile trial".split()),
    *(f"daemon/{name}/" for name in "tune sweep calibrate jobs service".split()),
    "daemon/",
    *(f"client/{name}/" for name in "config connection ledger wrapper cli".split()),
]  # fmt: skip
STORES_READ_SIDE = {"daemon/store/store_reader.h", "daemon/store/plan_stamps.h"}
MAY_NAME_MESSAGES = ("proto/marshal/", "daemon/service/", "client/connection/")


def layer(path):
    return next(number for number, folder in enumerate(LAYERS) if path.startswith(folder))


def may_include(path, header):
    if header.startswith("passes/"):
        return path.startswith("passes/")
    if path.startswith("client/") and header.startswith("daemon/"):
        return header in STORES_READ_SIDE
    return layer(header) <= layer(path)


def faults_in(path, text):
    headers = re.findall(r'#include [<"]((?:support|models|proto|passes|daemon|client)/[^">]+)', text)
    faults = [f"{path} includes {header}" for header in headers if not may_include(path, header)]
    if re.search(r"\bv1::|\.pb\.h", text) and not path.startswith(MAY_NAME_MESSAGES):
        faults.append(f"{path} names a message")
    return faults


def test_the_source_keeps_to_the_layout():
    tops = {folder.split("/")[0] for folder in LAYERS}
    files = [file for top in tops for file in (ROOT / top).rglob("*") if file.suffix in (".h", ".cpp")]
    assert len(files) > 200
    assert [fault for file in files for fault in faults_in(str(file.relative_to(ROOT)), file.read_text())] == []


@pytest.mark.parametrize(
    "path, text",
    [
        ("support/a.h", '#include "models/plan/plan.h"'),
        ("daemon/build/a.h", '#include "daemon/tune/tune_job.h"'),
        ("daemon/tune/a.h", "#include <passes/plugin.h>"),
        ("passes/a.h", '#include "daemon/store/store.h"'),
        ("client/cli/a.h", '#include "daemon/store/store.h"'),
        ("daemon/tune/a.h", "v1::Job job;"),
    ],
)
def test_a_step_against_the_layout_is_found(path, text):
    assert faults_in(path, text)
