"""Finds out which families this machine can run."""

import platform
import shutil
import tempfile
from pathlib import Path

from fuzz.builder import Builder, Failure
from fuzz.families import Family
from fuzz.generators.driver import driver_text
from fuzz.product import Product
from fuzz.program import DRIVER, Program


def obstacle(product: Product, family: Family, scratch: Path) -> str:
    """Why the family cannot run; empty if it can."""
    if product.unguarded and family.uses_lto:
        return "the guards cannot be switched off in a link"
    if platform.machine() != "x86_64" or " avx2" not in Path("/proc/cpuinfo").read_text():
        return "this machine cannot run x86-64-v3"
    for need in family.needs:
        if not (Path(need).exists() if need.startswith("/") else shutil.which(need)):
            return f"{need} is not installed"
    if family.name == "x87":
        return refusal_to_run_32_bits(product, scratch)
    return ""


def refusal_to_run_32_bits(product: Product, scratch: Path) -> str:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        builder = Builder(product, Program({DRIVER: driver_text([])}, [], "x87"), Path(folder))
        try:
            builder.output(builder.build(None))
        except (OSError, Failure) as error:
            if isinstance(error, Failure) and not error.kind.startswith("program"):
                raise
            return "this kernel does not run 32-bit programs"
    return ""
