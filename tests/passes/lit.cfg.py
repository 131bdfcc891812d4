import os
import shutil
import subprocess
import sys

import lit.formats

build = lit_config.params["build"]
config.name = "passes"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".ll", ".f90", ".test"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests/passes")
config.environment["PATH"] = os.pathsep.join([lit_config.params["tools"], lit_config.params["tools"] + "/../libexec/llvm", os.environ["PATH"]])
config.environment["TRUECOST_BUILD_DIR"] = build

if shutil.which("flang", path=config.environment["PATH"]):
    config.available_features.add("flang")
if "-polly" in subprocess.check_output(["opt", "--help"], env=config.environment, text=True):
    config.available_features.add("polly")

# Each test names its target, so that it means the same on every machine.
config.substitutions += [
    ("%with", f"{sys.executable} -B {config.test_source_root}/../plans.py"),
    ("%plugin", f"{build}/lib/truecost/truecost-plugin.so"),
    ("%clang", "clang --target=x86_64-linux-gnu -march=x86-64-v3 -O3 -Werror -S -o -"),
    ("%kernels", f"{config.test_source_root}/../../models/kernels"),
]
