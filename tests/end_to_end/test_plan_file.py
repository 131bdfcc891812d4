"""export, import, history, rollback, and builds from an exported file."""

import json
import re

import pytest
from conftest import Project
from plans import plugin_flags
from programs import BY_SIZE, KERNEL, sized, tune, write_program

COMPILE = "truecost-cc clang-22 -O3 -fwrapv -c kernel.c"
BUILD = "make"
EDITED = KERNEL.replace("* 3", "* 5")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The file's text, and the tuned object."""
    project = Project(tmp_path_factory.mktemp("tuned"))
    write_program(project)
    assert tune(project, BUILD, sized(), BY_SIZE, trials=3)["accepted"]
    project.run("truecost export one && truecost export - > two && cmp one two")
    elsewhere = project.run("mkdir ../other && cd ../other && truecost export plan", check=False)
    assert "--all" in elsewhere.stderr
    assert "is no plan file" in project.run("truecost export kernel.c", check=False).stderr
    project.run("truecost stop")
    return (project.folder / "one").read_text(), (project.folder / "kernel.o").read_bytes()


@pytest.fixture
def pinned(project, exported):
    write_program(project)
    project.env["TRUECOST_PLAN"] = str(project.write("plan é.toml", exported[0]))
    return project


def made(project, command=COMPILE, warning=""):
    done = project.run(command)
    assert warning in done.stderr and bool(warning) == bool(done.stderr)
    return (project.folder / "kernel.o").read_bytes()


def is_tuned(project, command=COMPILE, warning=""):
    return b"truecost " in made(project, command, warning)


def refusal(project, command=COMPILE):
    done = project.run(f"TRUECOST_STRICT=1; export TRUECOST_STRICT; {command}", check=False)
    assert done.returncode != 0
    return done.stderr


def test_it_needs_no_daemon_or_cache(pinned, exported):
    assert made(pinned) == made(pinned) == made(pinned, f"TRUECOST_STRICT=1 {COMPILE}") == exported[1]
    assert not (pinned.home / "truecostd.log").exists()
    assert made(pinned, f"TRUECOST_HOME=/dev/null/none {COMPILE}") == exported[1]


def test_recorded_commands_name_none_of_our_folders(pinned):
    command = f"{COMPILE} -g -frecord-command-line -grecord-command-line"
    one = made(pinned, command)
    assert b"truecost " in one and b"-fwrapv" in one and b"truecost-pl" not in one
    assert made(pinned, f"TRUECOST_HOME='{pinned.folder}/an other' {command}") == one


def test_it_is_read_as_people_save_it(pinned, exported):
    pinned.write("plan é.toml", "").write_bytes(("\ufeff" + exported[0].replace("\n", "\r\n")).encode())
    assert made(pinned) == exported[1]


def test_only_an_edit_to_the_function_itself_makes_its_entry_stale(pinned):
    pinned.write("kernel.c", "int neighbour(int x) { return x + 1; }\n\n\n" + KERNEL)
    assert is_tuned(pinned, f"TRUECOST_STRICT=1 {COMPILE} main.c")
    assert "Stale entries" not in pinned.run("truecost status").stdout

    pinned.write("kernel.c", EDITED)
    assert not is_tuned(pinned, warning="kernel (the code has changed)")
    assert re.search(r"Stale entries.*\n +kernel.c +kernel\n", pinned.run("TRUECOST_PLAN= truecost status").stdout)
    assert "the plan for kernel is stale" in refusal(pinned)

    pinned.write("kernel.c", KERNEL)
    assert is_tuned(pinned) and "Stale entries" not in pinned.run("truecost status").stdout


@pytest.mark.parametrize("key, applied", [("llvm", False), ("target", False), ("plugin", True)])
def test_a_mismatched_pin_warns_or_fails_a_strict_build(pinned, exported, key, applied):
    pinned.env["TRUECOST_TARGET"] = re.search('target = "(.*)"', exported[0])[1]
    pinned.write("plan é.toml", re.sub(f"(?m)^{key} = .*", f'{key} = "0.0.1"', exported[0]))
    assert "pins" in pinned.run(COMPILE).stderr
    assert is_tuned(pinned, warning="" if applied else "left out the whole plan") == applied
    assert "pins" in refusal(pinned)


def test_native_code_needs_the_pinned_cpu_and_other_code_does_not(pinned, exported):
    pinned.write("plan é.toml", re.sub("(?m)^target = .*", 'target = "elsewhere"', exported[0]))
    assert made(pinned) == exported[1]
    assert "pins the target" in refusal(pinned, f"{COMPILE} -march=native")


@pytest.mark.parametrize(
    "command, cause",
    [
        (f"{COMPILE} -fPIC", "made without -fPIC"),
        (f"{COMPILE} -O0", "optimization is off"),
        (COMPILE.replace("clang-22", "gcc"), "not clang, flang or rustc"),
        (f"TRUECOST_PLAN=missing {COMPILE}", "missing: No such file"),
        (f"TRUECOST_PLAN= {COMPILE}", "there are no plans"),
    ],
)
def test_a_strict_build_takes_no_fall_back(pinned, command, cause):
    assert cause in refusal(pinned, command)
    pinned.run(command)


def test_a_strict_build_may_hold_files_with_no_entry(pinned):
    pinned.env["TRUECOST_STRICT"] = "1"
    pinned.run("truecost-cc clang-22 -O0 -c main.c && truecost-cc clang-22 -O2 -c main.c && make")


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("format = 1", "format = 2", r"\d+: it has format 2"),
        ("symbol =", "symbl =", r":9: unknown key 'symbl'"),
        ('knob = "', 'knob = "x', r":14: unknown knob"),
        (r"value = \d+", "value = 99999", r":14: .* outside"),
        (r"value = \d+", 'value = "8"', r":14: value takes a whole number"),
        (r"(  \{.*\n)", r"\1\1", r":15: .* twice"),
        ("llvm =", "<<<<<<< HEAD\nllvm =", r":4: "),
        ("(?s).*", "", "it is empty"),
    ],
)
def test_import_names_a_mistake_and_loads_nothing(project, exported, old, new, cause):
    project.write("plan", re.sub(old, new, exported[0], count=1))
    done = project.run("truecost import plan", check=False)
    assert done.returncode == 1 and re.search(cause, done.stderr)
    assert "No plan" in project.run("truecost history").stdout


def test_imports_are_undone_in_turn(project, exported):
    write_program(project)
    bare = made(project)
    model = '[[model]]\nisa = "generic:0"\nset = [{ knob = "slp.threshold", value = 2 }]\n'
    project.write("first", exported[0])
    project.write("second", re.sub(r"(?s)set = .*", 'set = [{ knob = "vectorize.width", value = 1 }]\n', exported[0]) + model + "# End of the plan.")
    project.run("truecost import first && truecost export again && cmp first again")
    assert "kernel.o" in project.run("truecost status").stdout
    assert made(project) == exported[1]
    assert "kernel.o" not in project.run("truecost status").stdout

    project.run("truecost import second")
    assert made(project) not in (bare, exported[1])
    assert "[[model]]" in project.run("truecost export -").stdout
    assert "job 2 has since" in project.run("truecost rollback 1", check=False).stderr
    project.run("truecost rollback")
    assert made(project) == exported[1] and project.run("truecost export -").stdout == exported[0]
    assert re.search(r"first .* served .*\n.*second .* rolled back", project.run("truecost history").stdout)
    project.run("truecost rollback")
    assert made(project) == bare
    assert "no plan or model" in project.run("truecost rollback", check=False).stderr


def test_tuning_edited_code_again_leaves_no_stale_entry(project):
    write_program(project)
    for source in (KERNEL, EDITED):
        project.write("kernel.c", source)
        assert tune(project, BUILD, sized(), BY_SIZE, trials=3)["accepted"]
    assert project.run("truecost export -").stdout.count("[[function]]") == 1


def test_trials_leave_no_side_file_of_their_own(project):
    write_program(project)
    build = "make CFLAGS='-O3 -fwrapv -g -gsplit-dwarf -MD -ftime-trace'"
    assert tune(project, build, sized(), BY_SIZE, trials=3)["accepted"]
    names = ["kernel.o", "kernel.dwo", "kernel.d", "main.o", "main.dwo", "main.d"]
    left = [(project.folder / name).read_bytes() for name in names]
    assert "kernel.c" in (project.folder / "kernel.json").read_text()
    project.run(f"rm {' '.join(names)} && {build}")
    assert [(project.folder / name).read_bytes() for name in names] == left


def test_one_daemon_starts_inside_make_and_keeps_none_of_its_pipes(project, exported):
    write_program(project)
    project.write("plan", exported[0])
    project.run("truecost import plan && truecost stop && rm ../home/truecostd.log")
    # The pipe's reader would wait for a daemon that had kept it.
    project.run("make -j4 7>&1 2>&1 | cat", timeout=120)
    assert (project.folder / "kernel.o").read_bytes() == exported[1]
    assert (project.home / "truecostd.log").read_text().count("truecost.db") == 1
    process = re.search(r"process (\d+)", project.run("truecost status").stdout)[1]
    assert "pipe:" not in project.run(f"ls -l /proc/{process}/fd").stdout


def test_another_files_copy_of_a_template_is_not_stale_until_the_template_is_edited(project):
    shared = "int helper(int);\ninline int twice(int x) { return 2 * helper(x); }\nint use(int x) { return twice(x); }\n"
    project.write("one.cpp", shared.replace("inline", "[[gnu::used]] inline"))
    project.write("two.cpp", shared + "int helper(int x) { return x + 1; }\n")
    project.run(["clang++-22", "-O2", "-c", "one.cpp", *plugin_flags("clang++-22", project.folder, [], watch=["*"])])
    [log] = project.folder.glob("logs/*")
    [known] = (each for each in json.loads(log.read_text())["functions"] if each["shared"])
    entry = {"layer": "LAYER_FUNCTION", "function": known["name"], "fingerprint": known["fingerprint"], "knob": "slp.enable"}
    strictly = ["clang++-22", "-O2", "-c", "two.cpp", *plugin_flags("clang++-22", project.folder, [entry]), "-mllvm", "-truecost-strict"]
    project.run(strictly)
    project.write("two.cpp", shared.replace("2 *", "3 *"))
    assert "twice(int) is stale" in project.run(strictly, check=False).stderr
