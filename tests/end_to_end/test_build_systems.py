"""examples/project under each build system, as its files say to use it."""

import shutil
from pathlib import Path

import pytest
from conftest import BUILD
from long_checks import only_always
from programs import BY_SIZE, code_size, sized, tune
from tools import require

EXAMPLE = Path(__file__).parents[2] / "examples/project"
COMPILERS = "CC=clang-22 CXX=clang++-22 FC=flang-22"
WRAPPED = "CC='truecost-cc clang-22' CXX='truecost-cc clang++-22' FC='truecost-cc flang-22'"
LAUNCHERS = " ".join(f"-DCMAKE_{each}_COMPILER_LAUNCHER=truecost-cc" for each in ("C", "CXX", "Fortran"))
CMAKE = f"{COMPILERS} cmake -B build -DCMAKE_BUILD_TYPE=Release {LAUNCHERS}"

# How to configure, build and run, and the file that holds the hot function.
SYSTEMS = {
    "cmake-ninja": (f"{CMAKE} -G Ninja", "cmake --build build", "build/app", "build/libblend.so"),
    "cmake-make": (CMAKE, "cmake --build build", "build/app", "build/libblend.so"),
    "make": ("true", f"make -f plain.mk {WRAPPED}", "./app", "app"),
    "links": ("true", f"PATH={BUILD}/lib/truecost/bin:$PATH make -f plain.mk {COMPILERS}", "./app", "app"),
    "meson": (f"{WRAPPED} meson setup build --buildtype release", "ninja -C build", "build/app", "build/libblend.so"),
    "autotools": (f"autoreconf -i && ./configure --disable-fast-install {WRAPPED}", "make", "./app", ".libs/libblend.so"),
}


@pytest.mark.parametrize("system", only_always(["cmake-ninja", "make"], SYSTEMS))
def test_an_up_to_date_tree_is_tuned_and_follows_a_rollback(project, system):
    configure, build, program, image = SYSTEMS[system]
    if system not in ("autotools", "meson"):
        require("flang-22")
    shutil.copytree(EXAMPLE, project.folder, dirs_exist_ok=True)
    project.run(f"{configure} && {build}")
    hot = {"image": image, "symbol": "blend"}
    output, bare = project.run(program).stdout, code_size(project, **hot)

    result = tune(project, build, sized(program, **hot), BY_SIZE, trials=3)
    assert result["accepted"] and result["patching"]["patched_builds"] >= 2
    assert code_size(project, **hot) > bare and project.run(program).stdout == output
    date = (project.folder / image).stat().st_mtime_ns
    project.run(build)
    assert (project.folder / image).stat().st_mtime_ns == date, "the tree was not left up to date"

    project.run(f"truecost rollback && {build}")
    assert code_size(project, **hot) == bare
    project.run("truecost stop")
    shutil.rmtree(project.home)
    project.run(build)
