"""Builds for another CPU than this machine's."""

import platform

import pytest
from wrapper_support import DEAR_VECTORS, compiled

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="they name CPUs of x86-64")


def test_native_means_the_targets_cpu_and_stays_in_the_key(project, daemon):
    project.env["TRUECOST_TARGET"] = "x86_64-core2"
    project.write("flags", "-march=native")
    for_target = compiled(project, "clang-22 -O3 -march=core2 a.c")
    for flag in ("-march=native", "@flags"):
        assert compiled(project, f"truecost-cc clang-22 -O3 {flag} a.c") == for_target
    assert (daemon.requests[0].target, daemon.requests[0].compile.codegen_flags) == ("x86_64-core2", ["-O3", "-march=native"])

    for_builder = compiled(project, "clang-22 -O3 -march=native a.c")
    for variable in ("TRUECOST_DISABLE=1", "TRUECOST_TARGET=x86_64-nonsense", "TRUECOST_TARGET=aarch64-neoverse-n1"):
        assert compiled(project, f"{variable} truecost-cc clang-22 -O3 -march=native a.c") == for_builder


@pytest.mark.parametrize("option", ["--target=aarch64-linux-gnu", "-target aarch64-linux-gnu"])
def test_a_cross_compile_asks_as_the_target_itself_would(project, daemon, option):
    project.env["TRUECOST_TARGET"] = "aarch64-neoverse-n1"
    bare = compiled(project, f"clang-22 -O3 {option} -mcpu=neoverse-n1 a.c")
    assert compiled(project, f"truecost-cc clang-22 -O3 {option} -mcpu=native a.c") == bare
    assert daemon.requests[0].compile.codegen_flags == ["-O3", "-mcpu=native"]

    daemon.serve(DEAR_VECTORS)
    assert b"truecost " in compiled(project, f"truecost-cc clang-22 -O3 {option} -mcpu=native a.c")
    compiled(project, f"TRUECOST_TARGET= truecost-cc clang-22 -O3 {option} a.c")
    assert "aarch64-linux-gnu" in daemon.requests[-1].compile.codegen_flags[-1]
