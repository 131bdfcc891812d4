import shutil
import sys
from pathlib import Path

import pytest
from plans import CLANG

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("kernels", "end_to_end")]


@pytest.fixture(autouse=True)
def needs_clang():
    if shutil.which(CLANG) is None:
        pytest.skip(f"{CLANG} is not on PATH; scripts/check-llvm puts it there")
