"""Programs from Csmith, which has the pointers, structures and jumps that ours lack."""

import tempfile
from pathlib import Path
from random import Random

from fuzz.process import run

HEADERS = "/usr/include/csmith"
# Csmith's unions and packed structures are not always free of undefined behaviour.
OPTIONS = (
    "--no-argc",
    "--no-unions",
    "--no-packed-struct",
    "--concise",
    "--max-funcs",
    "3",
    "--max-block-depth",
    "3",
)
SIZES = range(4_000, 16_000)


def csmith_text(chance: Random) -> str:
    """Small enough to compile quickly, and large enough to do something."""
    # It leaves a file where it runs.
    with tempfile.TemporaryDirectory() as folder:
        while True:
            volatiles = chance.choice(("--volatiles", "--no-volatiles"))
            seed = str(chance.getrandbits(31))
            ended = run(
                ["csmith", "--seed", seed, *OPTIONS, "--max-array-dim", "2", volatiles], Path(folder), 60
            )
            if ended.status != 0:
                raise OSError(f"csmith --seed {seed} failed: {ended.output}{ended.errors}")
            if len(ended.output) in SIZES:
                return ended.output
