"""Plans in a short form, for tests of the plugin alone.

A setting is [FUNCTION:]KNOB[[TRANSFORM,OP,TYPE]]=VALUE[!], where ! frees floating point. As a
program, `plans.py SETTING... -- COMPILER ARG...` runs clang, flang or opt under that plan.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("TRUECOST_BUILD_DIR", Path(__file__).parents[1] / "build"))
NEWEST_LLVM = 22
LLVM = int(os.environ.get("TRUECOST_LLVM", NEWEST_LLVM))
CLANG, CLANGXX = f"clang-{LLVM}", f"clang++-{LLVM}"
FLANG = "flang-new-19" if LLVM == 19 else f"flang-{LLVM}"
PLUGIN = BUILD / f"lib/truecost/truecost-plugin-{LLVM}.so"


def override(setting):
    form = r"(?:(\w+):)?([\w.-]+)(?:\[(.*),(.*),(.*)\])?=(-?\d+)(!?)"
    function, knob, transform, op, kind, value, free = re.fullmatch(form, setting).groups("")
    return {
        "layer": "LAYER_FUNCTION" if function else "LAYER_FILE",
        "function": function,
        "knob": knob,
        "match": {"transform": transform, "op": op, "type": kind},
        "value": int(value),
        "fp_as_flags_allow": bool(free),
    }


def counts(function, text):
    return override(f"{function}:profile.counts=1") | {"counts": text}


def plugin_flags(compiler, folder, overrides, watch=()):
    """Writes the plan into `folder`, where the logs will be in logs/."""
    plan = Path(folder) / "plan.json"
    plan.write_text(json.dumps({"format_version": 1, "overrides": overrides, "watch": list(watch)}))
    options = [f"-truecost-plan={plan}", f"-truecost-log={folder}/logs", "-truecost-verify"]
    if compiler == "opt":
        return [f"-load-pass-plugin={PLUGIN}", *options]
    front_end = "-Xflang" if compiler.startswith("flang") else "-Xclang"
    loading = [f"-fpass-plugin={PLUGIN}", front_end, "-load", front_end, str(PLUGIN)]
    return [*loading, *(word for option in options for word in ("-mllvm", option))]


if __name__ == "__main__":
    end = sys.argv.index("--")
    compiler, *arguments = sys.argv[end + 1 :]
    with tempfile.TemporaryDirectory() as scratch:
        flags = plugin_flags(compiler, scratch, [override(each) for each in sys.argv[1:end]])
        sys.exit(subprocess.call([compiler, *flags, *arguments]))
