"""What counts do to the code, and each knob that needs them."""

import subprocess
from pathlib import Path

import pytest
from kernels import KNOBS, Built, needs_x86
from plans import PLUGIN, counts, override, plugin_flags

pytestmark = needs_x86

SOURCE = Path(__file__).parent / "counted.c"
COUNTS = {
    "kernel_calls": "hot 1k; calls 100; 0: 1M 100; 1: 0 100",
    "kernel_pointer": "hot 1k; calls 1M; 0: twice=800k halve=20k *=180k",
    "kernel_copy": "hot 1k; calls 1M; 0: 8=990k *=10k",
    "kernel_branches": "hot 1k; calls 100; 0: 1M 100; 1: 450k 550k; 2: 300k 700k; 3: 400k 300k; 4: 0 1M",
    "kernel_choice": "hot 1k; calls 1M; 0: 500k 500k",
    "kernel_modes": "hot 1k; calls 1M; 0: 1M 0",
    "kernel_cases": "hot 1k; calls 1M; 0: 100k 100k 500k 100k 100k 100k",
    "main": "hot 1k; calls 1",
}
PLAN = [counts(function, text) for function, text in COUNTS.items()]
# A setting, and the function whose code it changes.
EFFECTS = [
    ("inline.hot-threshold=250", "kernel_calls"),
    ("inline.rare-threshold=45", "kernel_calls"),
    ("inline.most-locals=0", "kernel_calls"),
    ("profile.enable=0", "kernel_calls"),
    ("profile.after-inlining=0", "kernel_branches"),
    ("profile.promotion=5", "kernel_pointer"),
    ("profile.promotion=101", "kernel_pointer"),
    ("profile.sizes=0", "kernel_copy"),
    ("codegen.block-layout=1", "kernel_branches"),
    ("select.form=2", "kernel_choice"),
]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("bare"), SOURCE, [])


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("counted"), SOURCE, PLAN)


def changed(before, after):
    return {name for name in COUNTS if before.instructions(name) != after.instructions(name)}


def test_counts_inline_a_hot_call_promote_a_callee_and_single_out_a_size(bare, counted):
    assert "callq" in bare.instructions("kernel_calls")
    assert "callq" not in counted.instructions("kernel_calls")
    for function in ("kernel_pointer", "kernel_copy"):
        assert ["cmpq" in each.instructions(function) for each in (bare, counted)] == [False, True]
    assert counted.output == bare.output


def test_a_function_that_never_ran_is_the_bare_compilers(bare, counted):
    assert counted.functions["kernel_never_run"]["code"] == bare.functions["kernel_never_run"]["code"]


def test_a_loop_that_never_ran_is_not_treated_as_cold(bare, counted):
    vector_sums = [each.instructions("kernel_modes").count("vpaddd") for each in (bare, counted)]
    assert vector_sums[1] >= vector_sums[0] > 0


@pytest.mark.parametrize(("setting", "function"), EFFECTS)
def test_a_knob_changes_one_counted_function(tmp_path, counted, setting, function):
    after = Built(tmp_path, SOURCE, [*PLAN, override(f"{function}:{setting}")])
    assert changed(counted, after) == {function}
    assert after.output == counted.output


def test_without_its_profile_a_function_is_the_bare_compilers(tmp_path, bare):
    after = Built(tmp_path, SOURCE, [*PLAN, override("kernel_branches:profile.enable=0")])
    assert "kernel_branches" not in changed(bare, after)


def test_cold_blocks_are_split_off(tmp_path, counted):
    split = Built(tmp_path, SOURCE, PLAN, flags=["-mllvm", KNOBS["codegen.split-cold"]["compiler_option"]])
    assert [b"kernel_branches.cold" in each.object for each in (counted, split)] == [False, True]
    assert split.output == counted.output


def test_functions_are_put_in_another_order(tmp_path, counted):
    ordered = Built(tmp_path, SOURCE, [*PLAN, override("codegen.function-order=1")])
    assert list(ordered.functions) != list(counted.functions)
    assert not changed(counted, ordered) and ordered.output == counted.output


def test_the_search_is_offered_them_only_with_counts(bare, counted):
    def offered(built):
        return {each["override"]["knob"] for log in built.functions.values() for each in log["options"]}

    with_counts = {name for name, knob in KNOBS.items() if knob["needs_profile"]}
    tested = {override(setting)["knob"] for setting, _ in EFFECTS}
    assert with_counts <= tested | {"codegen.split-cold", "codegen.function-order"}
    assert with_counts | {"select.form"} <= offered(counted)
    assert not with_counts & offered(bare)


@pytest.mark.parametrize("lto", [[], ["-flto=thin"]], ids=str)
def test_under_a_users_profile_an_idle_plan_leaves_the_inliner_alone(tmp_path, lto):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path)

    def code(*flags):
        run("clang-22", "-O3", *lto, "-fuse-ld=lld", "-fprofile-use=profile", *flags, SOURCE, "-o", "a")
        return run("llvm-objcopy-22", "-O", "binary", "-j", ".text", "a", "-")

    run("clang-22", "-O3", "-fprofile-generate", SOURCE, "-o", "a")
    run("env", "LLVM_PROFILE_FILE=raw", "./a", "60")
    run("llvm-profdata-22", "merge", "raw", "-o", "profile")
    plan = plugin_flags("clang-22", tmp_path, [override("cost.gather=100")])
    assert code(*plan, "-mllvm", "-truecost-await-profile", f"-Wl,--load-pass-plugin={PLUGIN}") == code()


@pytest.mark.parametrize(
    "text",
    ["calls 1P; 0: 1P 1P 1P; 1: 5; 900: 1 2", "hot 1P; 0: main=5 puts=9 llvm.trap=1P", "0: 4294967295=1P -1=3"],
)
def test_counts_that_do_not_fit_cost_no_result(tmp_path, bare, text):
    assert Built(tmp_path, SOURCE, [counts(function, text) for function in COUNTS]).output == bare.output
