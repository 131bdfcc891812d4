"""A cost model in builds and in jobs. The model is planted, so that it is the same on any machine."""

import json
import platform
import re
import sqlite3

import pytest
from programs import BUILD, KERNEL, code_size, isa_of, sized, tune, write_program
from tools import require

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86 features")

COMPILE = "clang-22 -O3 -fwrapv -c kernel.c -o kernel.o"


def plant_model(project, rule={}, **changes):
    """One that makes vectors so dear that no loop is vectorized. Returns its version."""
    write_program(project)
    project.run("truecost calibrate --budget 0.01s", check=False)
    row = {
        "target": re.search(r"target +(\S+)", project.run("truecost status").stdout)[1],
        "llvm_version": project.run("clang-22 -dumpversion").stdout.strip(),
        "isa": isa_of(project, COMPILE),
    } | changes
    project.run("truecost stop")
    override = {"layer": "LAYER_MODEL", "fingerprint": row["isa"], "knob": "cost.memory",
                "match": {"type": "vector"}, "value": 10000} | rule  # fmt: skip
    row["plan"] = json.dumps({"format_version": 1, "overrides": [override]})
    with sqlite3.connect(project.home / "truecost.db") as database:
        database.execute(
            "INSERT INTO models VALUES (1, :target, :llvm_version, 'generic', :isa, 1, :plan, '{}')", row
        )
    return 1


def is_modelled(project, command=COMPILE, variables=""):
    made = []
    for prefix in ("", f"{variables} truecost-cc"):
        assert project.run(f"{prefix} {command}").stderr == ""
        made.append((project.folder / "kernel.o").read_bytes())
    assert (made[0] != made[1]) == (b"truecost-model" in made[1])
    return made[0] != made[1]


def test_a_model_goes_by_instruction_set_and_tuning_and_not_by_other_flags(project):
    plant_model(project)
    for flags in ["", "-O2 -g", "-fPIC -fstack-protector-strong -fcf-protection", "-mretpoline -maes"]:
        assert is_modelled(project, f"{COMPILE} {flags}"), flags
    for flags in ["-mavx2", "-march=x86-64-v3", "-mtune=skylake", "-Os", "-O0"]:
        assert not is_modelled(project, f"{COMPILE} {flags}"), flags

    require("flang-22")
    project.write("a.f90", "subroutine s(a)\n integer :: a(99)\n a = a + 1\nend subroutine\n")
    assert is_modelled(project, "flang-22 -O3 -c a.f90 -o kernel.o")


def test_each_function_gets_the_model_of_its_own_instruction_set(project):
    plant_model(project)
    wide = KERNEL.replace("noinline", 'target("avx2")').replace("kernel", "wide")
    project.write("kernel.c", KERNEL + wide)
    listing = project.run("truecost-cc clang-22 -O3 -S -o - kernel.c").stdout
    plain, with_avx2 = listing.split("wide:")
    assert "xmm" not in plain and "ymm" in with_avx2


@pytest.mark.parametrize("other", [{"target": "another-cpu"}, {"llvm_version": "22.0.1"}])
def test_another_cpus_or_compilers_model_applies_only_when_asked(project, other):
    version = plant_model(project, **other)
    assert not is_modelled(project)
    assert is_modelled(project, variables=f"TRUECOST_MODEL={version}")
    assert is_modelled(project, variables="TRUECOST_TARGET=another-cpu") == ("target" in other)


SCALAR = {"knob": "vectorize.width", "match": {}, "value": 1}


def test_a_rule_acts_only_on_the_loops_that_meet_its_condition(project):
    plant_model(project, SCALAR | {"when": "loads >= 2 and real-operations < 1"})
    loops = {"two": "b[i] + c[i]", "one": "b[i] + 1"}
    form = "void {}(int* restrict a, int* b, int* c, int n) {{ for (int i = 0; i < n; i++) a[i] = {}; }}\n"
    project.write("kernel.c", "".join(form.format(*each) for each in loops.items()))
    two, one = project.run("truecost-cc clang-22 -O3 -S -o - kernel.c").stdout.split("one:")
    assert "xmm" not in two and "xmm" in one


def test_a_rule_inlines_a_call_in_a_loop_and_no_other(project):
    plant_model(project, {"knob": "inline.extra-threshold", "match": {}, "value": 5000, "when": "depth >= 1"})
    steps = "".join(f"x = x * {2 * n + 3} ^ x >> {n % 7 + 1}; " for n in range(60))
    project.write("kernel.c", f"""unsigned mix(unsigned x) {{ {steps} return x; }}
        unsigned looped(unsigned x, int n) {{ while (n--) x = mix(x); return x; }}
        unsigned once(unsigned x) {{ return mix(x) + 1; }}""")
    for prefix, calls in (("", 2), ("truecost-cc", 1)):
        listing = project.run(f"{prefix} clang-22 -O3 -S -o - kernel.c").stdout
        assert len(re.findall(r"call.*mix", listing)) == calls and "mix" in listing.split("once:")[1]

    # Beside arithmetic that inlining could change, it abstains.
    project.run("echo 'float f(float a, float b) { return a * b + 1; }' >> kernel.c")
    assert len(re.findall(r"call.*mix", project.run("truecost-cc clang-22 -O3 -S -o - kernel.c").stdout)) == 2


def test_a_rule_keeps_its_condition_in_an_exported_file(project):
    plant_model(project, SCALAR | {"when": "size < 900"})
    project.run("truecost export rules.plan")
    text = (project.folder / "rules.plan").read_text()
    listings = []
    for limit in ("900", "2"):
        project.write("rules.plan", text.replace("size < 900", f"size < {limit}"))
        listings.append(project.run("TRUECOST_PLAN=rules.plan truecost-cc clang-22 -O3 -S -o - kernel.c").stdout)
    assert ["xmm" in each for each in listings] == [False, True]


def test_explain_gives_the_rule_that_acted(project):
    plant_model(project, SCALAR | {"when": "size < 900"})
    tune(project, run=sized(), options=["--minimize", r"size (\d+)", "--min-gain", "90%"], trials=1)
    told = " ".join(project.run("truecost explain kernel").stdout.split())
    assert "vectorize.width=1 For a loop with fewer than 900 instructions" in told


@pytest.mark.parametrize("rule", [{}, SCALAR | {"when": "size < 900"}])
def test_a_model_travels_to_the_link(project, rule):
    plant_model(project, rule)
    command = "clang-22 -O3 -fwrapv -flto=thin -fuse-ld=lld main.c kernel.c -o a"
    project.run(command)
    bare = code_size(project)
    project.run(f"truecost-cc {command}")
    assert code_size(project) < bare


def test_a_project_can_opt_out(project):
    plant_model(project)
    assert not is_modelled(project, variables="TRUECOST_MODEL=off")
    project.write("library/src/kernel.c", KERNEL)
    project.write("library/truecost.toml", "\ufeff# kept out\r\nmodel = false\r\n")
    inside = COMPILE.replace("kernel.c", "library/src/kernel.c")
    assert not is_modelled(project, inside) and is_modelled(project)
    assert is_modelled(project, inside, "TRUECOST_MODEL=on")


@pytest.mark.parametrize("choice", ["maybe", "99"])
def test_a_bad_choice_of_model_warns_and_breaks_no_build(project, choice):
    plant_model(project)
    assert "TRUECOST_MODEL" in project.run(f"TRUECOST_MODEL={choice} truecost-cc {COMPILE}").stderr
    assert b"truecost" not in (project.folder / "kernel.o").read_bytes()


def sizes(project):
    """Of the hot function: bare, and with the model."""
    found = []
    for prefix in ("TRUECOST_DISABLE=1 ", ""):
        project.run(prefix + BUILD)
        found.append(code_size(project))
    assert found[0] > found[1]
    return found


def test_tune_starts_from_the_model_and_measures_against_both(project):
    plant_model(project)
    bare, modelled = sizes(project)
    result = tune(project, run=sized(), options=["--minimize", r"size (\d+)"], trials=10)
    tuned = code_size(project)
    assert result["accepted"] and tuned < modelled
    assert result["speedup"] == pytest.approx(modelled / tuned)
    assert result["model"]["alone"]["value"] == pytest.approx(bare / modelled)
    assert result["model"]["with_plan"]["value"] == pytest.approx(bare / tuned)


def test_tune_switches_the_model_off_where_it_hurts(project):
    plant_model(project)
    bare, modelled = sizes(project)
    # Nothing can beat the bare build, and everything else is as bad as the model.
    run = sized() + f" | awk '{{ print $1, ($2 == {bare} ? 200 : 100) }}'"
    result = tune(project, run=run, options=["--maximize", r"size (\d+)"], trials=6)
    assert result["accepted"] and result["model"]["switched_off"] and result["speedup"] == pytest.approx(2)
    project.run(BUILD)
    assert code_size(project) == bare

    project.write("kernel.c", KERNEL + "int edited;\n")
    project.run(BUILD)
    assert code_size(project) == modelled


def test_a_sweep_leaves_the_tree_with_its_model(project):
    plant_model(project)
    _, modelled = sizes(project)
    sweep = ["truecost", "sweep", "loop-vectorize", "--json", "--build", "make", "--run", "./a"]
    result = json.loads(project.run([*sweep, "--max-trials", "1", "--rounds", "2"]).stdout)
    assert [each["fired"] for each in result["points"] if each["function"] == "kernel"][0]
    assert code_size(project) == modelled
