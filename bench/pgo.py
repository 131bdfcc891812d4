"""Plain profile-guided optimization, as its users do it: instrument, run, merge, build."""

from workspace import Workspace

THIN_LTO = ["-flto=thin", "-fuse-ld=lld"]


def build(here: Workspace, compile: list[str], name: str) -> None:
    here.run(*compile, "-fprofile-generate", "-o", name)
    here.run("env", f"LLVM_PROFILE_FILE={name}.raw", f"./{name}")
    here.run("llvm-profdata-22", "merge", f"{name}.raw", "-o", f"{name}.profile")
    here.run(*compile, f"-fprofile-use={name}.profile", "-o", name)
