"""Builds that optimize in the link, or by a profile."""

import pytest
from long_checks import long, only_always
from programs import BY_SIZE, KERNEL, MAIN, code_size, sized, tune, tune_command, write_program


def lto_build(mode, linker="truecost-cc clang-22"):
    flags = f"-O3 -fwrapv -Werror {mode}"
    return f"truecost-cc clang-22 {flags} -c main.c kernel.c && {linker} {flags} -fuse-ld=lld main.o kernel.o -o a"


@pytest.mark.parametrize("mode", ["-flto=thin", "-flto"])
@pytest.mark.parametrize("symbol", only_always(["main"], ["kernel", "main"]))
def test_a_loop_is_tuned_wherever_the_link_puts_it(project, mode, symbol):
    write_program(project)
    if symbol == "main":
        project.write("kernel.c", KERNEL.replace("noinline", "always_inline"))
    build = lto_build(mode)
    if symbol == "kernel":
        build = f"truecost-cc clang-22 -O3 -fwrapv -Werror {mode} -fuse-ld=lld main.c kernel.c -o a"
    project.run(build.replace("truecost-cc ", ""))
    bare, output = code_size(project, symbol=symbol), project.run("./a").stdout

    result = tune(project, build, sized(symbol=symbol), BY_SIZE, trials=3)
    assert result["accepted"] and result["functions"][0]["symbol"] == symbol
    built = project.run(f"rm -f a *.o && {build}")
    assert built.stdout + built.stderr == ""
    assert code_size(project, symbol=symbol) / bare == pytest.approx(result["speedup"])
    assert project.run("./a").stdout == output


@pytest.mark.parametrize("mode", ["-flto=thin", "-flto"])
def test_with_no_plan_the_program_is_the_bare_one(project, mode):
    write_program(project)
    project.run("truecost calibrate --budget 0.01s", check=False)
    project.run(f"{lto_build(mode)} && mv a wrapped && {lto_build(mode).replace('truecost-cc ', '')}")
    project.run("cmp a wrapped")


@long
def test_thin_ltos_cache_never_gives_another_plans_code(project):
    write_program(project)
    build = lto_build("-flto=thin") + " -Wl,--thinlto-cache-dir=cache"
    bypass = lto_build("-flto=thin", linker="clang-22") + " -Wl,--thinlto-cache-dir=cache"
    project.run(build)
    bare = code_size(project)
    result = tune(project, build, sized(), BY_SIZE, trials=3)
    project.run(f"rm -r cache && {bypass}")
    assert code_size(project) == bare
    project.run(build)
    assert result["accepted"] and code_size(project) / bare == pytest.approx(result["speedup"])


def test_full_lto_objects_hold_the_bare_code(project):
    write_program(project)
    build = lto_build("-flto")
    project.run(build.replace("truecost-cc ", "") + " && llvm-objcopy-22 -O binary -j .text a bare")
    assert tune(project, build, sized(), BY_SIZE, trials=3)["accepted"]
    text = "llvm-objcopy-22 -O binary -j .text a text"
    project.run(f"{build} && {text} && ! cmp bare text")
    project.run(f"{lto_build('-flto', linker='clang-22')} && {text} && cmp bare text")


def test_a_link_that_passes_the_wrapper_by_is_named(project):
    write_program(project)
    done = project.run(tune_command(lto_build("-flto=thin", linker="clang-22")), check=False)
    assert done.returncode == 1 and "LINKER_LAUNCHER" in done.stderr


def test_full_lto_holds_back_what_could_change_a_result_in_another_file(project):
    write_program(project)
    project.write("main.c", MAIN.replace("out[5] +", "(int)__builtin_fminf(out[3], out[4]) +"))
    project.write("kernel.c", KERNEL.replace("noinline", "always_inline"))
    build = lto_build("-flto").replace("-o a", "-lm -o a")
    result = tune(project, build, sized(symbol="main"), BY_SIZE, trials=3)
    assert not result["accepted"] and not result["findings"] and result["fp_withheld_share"] > 0


@long
def test_a_plan_goes_on_top_of_a_profile(project):
    write_program(project)
    project.run("clang-22 -O3 -fwrapv -fprofile-generate main.c kernel.c -o a && LLVM_PROFILE_FILE=raw ./a")
    project.run("llvm-profdata-22 merge raw -o profile")
    build = "truecost-cc clang-22 -O3 -fwrapv -Werror -fprofile-use=profile main.c kernel.c -o a"
    project.run(build)
    bare = code_size(project)
    result = tune(project, build, sized(), BY_SIZE, trials=3)
    assert result["accepted"] and code_size(project) / bare == pytest.approx(result["speedup"])
