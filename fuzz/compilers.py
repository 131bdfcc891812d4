"""The version of LLVM under test."""

import os

LLVM = int(os.environ.get("TRUECOST_LLVM", "22"))
CLANG = f"clang-{LLVM}"
FLANG = "flang-new-19" if LLVM == 19 else f"flang-{LLVM}"
