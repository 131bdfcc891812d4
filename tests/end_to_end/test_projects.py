"""A plan reaches every checkout of its project, and no other program."""

import shutil

import pytest
from long_checks import long, only_always
from programs import BUILD, BY_SIZE, KERNEL, MAIN, code_size, is_tuned, sized, tune, write_program

GIT = "git -c user.name=test -c user.email=test@example.com"
TEMPLATE = KERNEL.replace("restrict", "__restrict").replace("__attribute__", "template <int> __attribute__")
USES_TEMPLATE = '#include "lib.h"\n' + MAIN.replace("void kernel(", "// ").replace("kernel(out", "kernel<0>(out")


def tuned(project):
    write_program(project)
    assert tune(project, run=sized(), options=BY_SIZE)["accepted"]
    return project.folder


def is_tuned_in(project, folder, build=BUILD):
    project.folder = folder
    project.run(build)
    return is_tuned(project)


def test_a_copy_and_a_moved_folder_are_the_project_and_stay_so_when_edited(project, tmp_path):
    own = tuned(project)
    copy = shutil.copytree(own, tmp_path / "copy")
    assert is_tuned_in(project, copy)
    for folder in (copy, own.rename(tmp_path / "moved")):
        (folder / "main.c").write_text(MAIN + "// edited\n")
        assert is_tuned_in(project, folder)
        assert "kernel" in project.run("truecost export -").stdout


def test_a_program_that_shares_a_file_is_not_the_project(project, tmp_path):
    own = tuned(project)
    size = code_size(project)
    other = shutil.copytree(own, tmp_path / "other")
    (other / "main.c").write_text(MAIN.replace("999", "998"))
    assert not is_tuned_in(project, other)
    assert tune(project, run=sized(), options=["--minimize", *BY_SIZE[1:]])["accepted"]
    assert code_size(project) < size
    assert is_tuned_in(project, own) and code_size(project) == size


def test_a_template_reaches_no_other_program_that_has_its_header(project, tmp_path):
    build = "truecost-cc clang++-22 -O3 -fwrapv main.cpp -o a"
    project.write("lib.h", TEMPLATE)
    project.write("main.cpp", USES_TEMPLATE)
    assert tune(project, build, sized(symbol="_Z6kernelILi0EEvPiPKii"), BY_SIZE)["accepted"]
    other = shutil.copytree(project.folder, tmp_path / "other")
    project.write("second.cpp", USES_TEMPLATE)
    assert is_tuned_in(project, project.folder, build.replace("main", "second"))
    (other / "main.cpp").write_text(USES_TEMPLATE.replace("999", "998"))
    assert not is_tuned_in(project, other, build)


@pytest.mark.parametrize("depth", only_always(["--depth 1"], ["", "--depth 1"]))
def test_a_clone_at_a_later_commit_is_the_project(project, tmp_path, depth):
    write_program(project)
    project.run(f"git init -q && git add . && {GIT} commit -qm one && git clone -q --bare . ../origin.git")
    project.run(f"git remote add origin file://{tmp_path}/origin.git")
    tuned(project)
    project.write("main.c", MAIN + "// edited\n")
    project.run(f"{GIT} commit -qam two && git push -q origin HEAD")
    project.run(f"git clone -q {depth} file://{tmp_path}/origin.git ../clone")
    assert is_tuned_in(project, tmp_path / "clone")


def test_a_name_decides(project, tmp_path):
    project.write("truecost.toml", 'project = "ours"\n')
    own = tuned(project)
    copy = shutil.copytree(own, tmp_path / "copy")
    (copy / "main.c").write_text(MAIN + "// edited\n")
    assert is_tuned_in(project, copy)
    (own / "truecost.toml").write_text('project = "another"\n')
    assert not is_tuned_in(project, own)
    project.write("truecost.toml", "project = 1\n")
    refused = project.run("truecost tune --build true --run true", check=False)
    assert "truecost.toml:1: project takes a name" in refused.stderr


def test_one_source_with_two_sets_of_definitions_is_two_units(project):
    project.write("kernel.c", KERNEL.replace("* 3", "* FACTOR"))
    project.write("main.c", MAIN)
    compile_for = "truecost-cc clang-22 -O3 -fwrapv -DFACTOR={0} main.c kernel.c -o {1}".format
    build = f"{compile_for(3, 'a')} && {compile_for(77, 'b')}"
    assert tune(project, build, sized(), BY_SIZE)["accepted"]
    size = code_size(project)
    assert project.run("grep -q 'truecost [0-9a-f]' b", check=False).returncode != 0
    assert tune(project, compile_for(77, "b"), sized("./b", image="b"), BY_SIZE)["accepted"]
    project.run(f"export TRUECOST_STRICT=1; {build} && grep -q 'truecost [0-9a-f]' b")
    assert code_size(project) == size


@long
def test_a_definition_that_differs_in_each_build_makes_no_new_unit(project):
    write_program(project)
    assert tune(project, BUILD + " -DBUILT=$(date +%N)", sized(), BY_SIZE)["accepted"]
    assert is_tuned(project)


def two_repositories(project, kernel="kernel.c"):
    """With one kernel, and different programs around it."""
    for name, rounds in (("x", "999"), ("y", "998")):
        project.write(f"{name}/{kernel}", KERNEL)
        project.write(f"{name}/main.c", MAIN.replace("999", rounds))
        project.write(f"{name}/CMakeLists.txt", f"project(p C)\nadd_executable(a main.c {kernel})\n")
        project.run(f"cd {name} && git init -q && git add . && {GIT} commit -qm one")
    return project.folder / "x", project.folder / "y"


@long
def test_repositories_stay_apart_when_they_are_tuned_from_one_folder(project):
    x, y = two_repositories(project)
    tune(project, f"cd x && {BUILD}", sized("x/a", image="x/a"), BY_SIZE)
    size = code_size(project, image="x/a")
    tune(project, f"cd y && {BUILD}", sized("y/a", image="y/a"), ["--minimize", *BY_SIZE[1:]])
    assert is_tuned_in(project, x) and code_size(project) == size
    assert "Job 1 " in project.run("truecost rollback").stdout
    assert not is_tuned_in(project, x) and is_tuned_in(project, y)


@long
def test_a_build_folder_stands_for_the_sources_that_are_configured_in_it(project, tmp_path):
    x, y = two_repositories(project, "src/kernel.c")
    build = tmp_path / "build"

    def configure(sources):
        project.folder = tmp_path
        project.run(f"rm -rf build && cmake -G Ninja -S {sources} -B build -DCMAKE_C_COMPILER=clang-22 "
                    "-DCMAKE_C_COMPILER_LAUNCHER=truecost-cc -DCMAKE_C_FLAGS='-O3 -fwrapv'")  # fmt: skip
        return is_tuned_in(project, build, "ninja")

    assert not configure(x)
    assert tune(project, "ninja", sized(), BY_SIZE)["accepted"]
    assert not configure(y) and configure(x)
    assert "kernel" in project.run(f"cd {x} && truecost export -").stdout


def test_an_import_does_not_reach_a_program_with_the_same_library(project, other):
    write_program(other)
    tune(other, run=sized(), options=BY_SIZE)
    plan = project.write("plan", other.run("truecost export -").stdout)
    x, y = two_repositories(project, "lib/kernel.c")
    project.run(f"rm -rf */.git && cd x && truecost import {plan}")
    build = BUILD.replace("kernel.c", "lib/kernel.c")
    assert is_tuned_in(project, x, build) and not is_tuned_in(project, y, build)
