"""Every knob changes the code of a kernel, each way that it can, and the result stays the same."""

import subprocess
from pathlib import Path

import pytest
from kernels import FOLDER, KNOBS, SOURCES, Built, kernels_in, needs_x86
from plans import BUILD, PLUGIN, override, plugin_flags
from tools import require_polly_for

pytestmark = needs_x86
ON, OFF, OTHER = "fires", "is declined", "is done another way"

# By transform: a setting, the kernel that it is given to, and what becomes of the transform there.
EFFECTS = {
    "loop-vectorize": [
        ("vectorize.width=1", "dense", OFF),
        ("vectorize.width=16", "indexed", OTHER),
        ("vectorize.interleave=1", "dense", OTHER),
        ("vectorize.interleave=8", "dense", OTHER),
        ("vectorize.fold-tail=1", "short_fixed", ON),
        ("vectorize.register-bits=128", "dense", OTHER),
        ("vectorize.max-interleave=1", "dense", OTHER),
        ("vectorize.max-interleave=8", "indexed", OTHER),
        ("vectorize.max-bandwidth=1", "narrow", OTHER),
        ("vectorize.threshold=800", "strided", OFF),
        ("vectorize.threshold=50", "interleaved", OTHER),
        ("vectorize.epilogue-min-width=4", "strided", OTHER),
        ("vectorize.epilogue-min-width=1024", "dense", OTHER),
        ("vectorize.min-trip-count=2", "short_fixed", ON),
        ("vectorize.runtime-checks=0", "dense", OFF),
        ("cost.arithmetic[,,vector]=800", "strided", OFF),
        ("cost.cast[,,vector]=800", "narrow", OTHER),
        ("cost.compare[,,vector]=800", "conditional", OTHER),
        ("cost.masked=800", "conditional", OFF),
        ("cost.interleaved=800", "interleaved", OTHER),
        ("cost.insert-extract=800", "indexed", OFF),
    ],
    "early-exit": [
        ("early-exit.width=1", "two_exit_blocks", OFF),
        ("early-exit.width=16", "one_exit_block", OTHER),
        ("early-exit.interleave=4", "two_exit_blocks", OTHER),
    ],
    "slp": [
        ("slp.enable=0", "hash_lanes", OFF),
        ("slp.threshold=16", "butterfly", OFF),
        ("slp.threshold=-4", "gathered", ON),
        ("slp.register-bits=128", "butterfly", OTHER),
        ("slp.min-tree-size=8", "small_tree", OFF),
        ("slp.odd-widths=1", "triples", OTHER),
        ("slp.reductions=0", "add", OFF),
        ("cost.reduction[slp,umin,]=800", "umin", OFF),
        ("cost.reduction[slp,smax,v4i64]=10", "smax", ON),
        ("cost.reduction[slp,fadd,]=10000!", "fadd", OFF),
        ("cost.memory[,,vector]=800", "butterfly", OFF),
        ("cost.shuffle=800", "butterfly", OTHER),
        ("cost.intrinsic[,,vector]=800", "hash_lanes", OFF),
    ],
    "vector-combine": [
        ("vector-combine.enable=0", "shuffles", OFF),
        ("cost.arithmetic[vector-combine,lshr,v32i32]=2000", "lshr_8", ON),
        ("cost.arithmetic[vector-combine,lshr,v8i32]=2000", "lshr_16", ON),
        ("cost.arithmetic[vector-combine,lshr,v8i32]=2000", "shared_zext", ON),
        ("cost.arithmetic[vector-combine,and,v8i32]=2000", "and_constant", ON),
        ("cost.arithmetic[vector-combine,or,v8i32]=2000", "or_two_zexts", ON),
        ("cost.arithmetic[vector-combine,xor,v8i32]=2000", "xor_constant", ON),
    ],
    "matrix": [
        ("matrix.fuse=0", "multiply_double", OFF),
        ("matrix.force-fusion=1", "multiply_small", OTHER),
        ("matrix.tile-size=2", "multiply_double", OTHER),
        ("matrix.loops=1", "multiply_tall", OTHER),
        ("cost.reduction[matrix,,]=2000", "dot_integer", OFF),
    ],
    "fortran-reductions": [
        ("vectorize.width=1", "maxval_abs", OFF),
        ("vectorize.width=4", "matmul", ON),
    ],
    "unroll": [
        ("unroll.full=0", "blocks", OTHER),
        ("unroll.full=1", "rounds", ON),
        ("unroll.count=1", "prefix_sum", OFF),
        ("unroll.count=4", "rounds", ON),
        ("unroll.peel=2", "smooth", OTHER),
        ("unroll.threshold=50", "warm_up", OFF),
        ("unroll.threshold=4000", "rounds", ON),
        ("unroll.partial-threshold=0", "rotating", OFF),
        ("unroll.partial-threshold=300", "rounds", ON),
        ("unroll.runtime=0", "smooth", OFF),
        ("unroll.peel-limit=0", "warm_up", OFF),
    ],
    "inline": [
        ("inline.extra-threshold=500", "large_callee", ON),
        ("inline.extra-threshold=-200", "vector_callee", OFF),
        ("inline.last-call-bonus=0", "only_call", OFF),
        ("inline.vector-bonus=0", "vector_callee", OFF),
    ],
    "select": [
        ("select.form=2", "detour_predictable", OFF),
        ("select.form=0", "search_random", OTHER),
        ("select.speculation=12", "two_arms_random", ON),
        ("select.speculation=0", "detour_random", OFF),
    ],
    "loop-nest": [
        ("nest.polly=32", "product", ON),
        ("nest.interchange=1", "column_walk", ON),
        ("nest.unroll-and-jam=4", "matrix_vector", ON),
        ("nest.distribute=1", "mixed_loop", ON),
    ],
    "codegen": [("codegen.loop-alignment=64", "branchy", ON)],
}
FRONT_END = {
    "fortran.inline-intrinsics": "-use-hlfir-intrinsic-ops=0",
    "fortran.matmul-elemental": "-flang-inline-matmul-as-elemental=1",
}
BACK_END = {"codegen.branch-boundaries": "-x86-branches-within-32B-boundaries=1"}
# For the knobs that say in a sentence what they do: by program, a setting and a kernel that it changes.
SENTENCES = {
    "scalar-loop.shapes.c": [
        ("loop.unswitch-threshold=1500", "settings"),
        ("loop.peel=1", "ring"),
        ("loop.rotation-size=100", "long_test"),
        ("loop.library-call=0", "short_copies"),
        ("loop.hoist=0", "many_invariants"),
        ("loop.wide-counters=0", "int_counter"),
        ("loop.prefetch-distance=300", "column"),
        ("codegen.spill-in-place=1", "settings"),
        ("unroll.early-exits=4", "common_prefix"),
    ],
    "simplify.branches.c": [
        ("simplify.early-loads=0", "reload"),
        ("simplify.thread-size=40", "known_outcome"),
        ("simplify.thread-states=1", "scanner"),
        ("simplify.join-conditions=0", "two_tests"),
        ("simplify.specialize=1", "digits"),
        ("simplify.share-arms=0", "equal_ends"),
        ("simplify.switch-tables=0", "weights"),
    ],
    "codegen.selection.c": [
        ("codegen.block-layout=1", "small_switch"),
        ("codegen.place-blocks=0", "small_switch"),
        ("codegen.rotate-loops=1", "separators"),
        ("codegen.tail-copy-size=0", "small_switch"),
        ("codegen.dispatch-copies=1000", "interpreter"),
        ("codegen.jump-table-cases=10000", "small_switch"),
        ("codegen.bit-test-cases=64", "separators"),
        ("codegen.joined-condition-cost=30", "both_tests"),
        ("codegen.keep-moves=1", "search"),
        ("codegen.strength-reduction=0", "products"),
        ("codegen.fewest-registers=1", "products"),
        ("codegen.hoist=0", "crowded"),
        ("codegen.sink=0", "crowded"),
        ("codegen.schedule=0", "crowded"),
        ("codegen.saved-register-cost=100", "rare_call"),
        ("codegen.allocate-backwards=1", "crowded"),
        ("codegen.tail-merge=0", "small_switch"),
        ("codegen.shift-products=0", "products"),
        ("tuning.cpu=3", "crowded"),
        ("tuning.narrow-division=0", "quotients"),
        ("tuning.slow-double-shift=1", "wide_shift"),
    ],
}


def program_for(transform):
    return next(name for name in SOURCES if name.startswith(transform + "."))


def codes(built):
    return {name: log["code"] for name, log in built.functions.items() if "kernel_" in name}


def changed(before, after):
    return {name for name, code in codes(before).items() if codes(after)[name] != code}


@pytest.mark.parametrize(
    ("transform", "setting", "kernel", "effect"),
    [(transform, *row) for transform, rows in EFFECTS.items() for row in rows],
)
def test_a_knob_steers_one_kernel_and_no_other(tmp_path, untuned, transform, setting, kernel, effect):
    require_polly_for(setting)
    name, function = program_for(transform), "kernel_" + kernel
    before, after = untuned(name), Built(tmp_path, name, [override(f"{function}:{setting}")])
    assert changed(before, after) == {function}
    assert after.instructions(function) != before.instructions(function)
    deciding = transform.replace("fortran-reductions", "loop-vectorize")
    more = after.times_fired(function, deciding) - before.times_fired(function, deciding)
    assert effect == (ON if more > 0 else OFF if more < 0 else OTHER)
    assert after.output == before.output


@pytest.mark.parametrize(
    ("name", "setting", "kernel"), [(name, *row) for name, rows in SENTENCES.items() for row in rows]
)
def test_a_knob_is_offered_for_a_kernel_and_changes_its_instructions_alone(tmp_path, untuned, name, setting, kernel):
    function = "kernel_" + kernel
    entry = override(f"{function}:{setting}")
    before, after = untuned(name), Built(tmp_path, name, [entry])
    assert after.differing_kernels(before) == {function}
    assert after.output == before.output
    assert entry["knob"] in before.offers(function)
    assert KNOBS[entry["knob"]]["when_less"] or KNOBS[entry["knob"]]["when_more"]


@pytest.mark.parametrize("option", FRONT_END.values())
def test_flangs_front_end_knobs(tmp_path, untuned, option):
    name = program_for("fortran-reductions")
    after = Built(tmp_path, name, [], flags=["-mmlir", option])
    assert "kernel_matmul" in changed(untuned(name), after)
    assert after.output == untuned(name).output


@pytest.mark.parametrize("option", BACK_END.values())
def test_the_code_generators_knobs(tmp_path, untuned, option):
    name = program_for("codegen")
    after = Built(tmp_path, name, [], flags=["-mllvm", option])
    assert after.code != untuned(name).code and after.output == untuned(name).output


def test_tiny_trees_that_may_lose_do_not_keep_the_vectorizer_going(tmp_path, untuned):
    name = "inline.templates.cpp"
    plan = [override(f"kernel_pipeline:{each}") for each in ("slp.threshold=-4", "slp.min-tree-size=1")]
    assert Built(tmp_path, name, plan).output == untuned(name).output


def test_a_tuned_function_starts_at_a_cache_line(tmp_path, untuned):
    name = program_for("unroll")
    function = next(each for each in codes(untuned(name)) if untuned(name).address(each) % 64)
    assert Built(tmp_path, name, [override(f"{function}:unroll.count=1")]).address(function) % 64 == 0


def test_the_cost_of_gathers_on_a_target_that_uses_them(tmp_path, untuned):
    name, target = program_for("loop-vectorize"), "skylake"
    for setting in ("kernel_indexed:cost.gather=800", "kernel_interleaved:cost.gather=10"):
        after = Built(tmp_path, name, [override(setting)], target)
        assert changed(untuned(name, target), after) == {setting.split(":")[0]}


def test_a_function_can_do_without_gathers(tmp_path, untuned):
    name, target = program_for("loop-vectorize"), "skylake"
    before, after = untuned(name, target), Built(tmp_path, name, [override("kernel_indexed:tuning.no-gather=1")], target)
    assert "tuning.no-gather" in before.offers("kernel_indexed")
    assert "gather" in before.kernels["kernel_indexed"] and "gather" not in after.kernels["kernel_indexed"]


def test_the_targets_of_jumps_are_aligned(tmp_path, untuned):
    name, function = "codegen.selection.c", "kernel_small_switch"
    after = Built(tmp_path, name, [override(f"{function}:codegen.jump-alignment=5")])
    assert len(after.instructions(function)) > len(untuned(name).instructions(function))
    assert after.differing_kernels(untuned(name)) == set()


def test_a_knob_is_not_offered_where_there_is_nothing_to_decide(untuned):
    offered = untuned("codegen.selection.c").offers("kernel_wide_shift")
    assert "tuning.slow-double-shift" in offered
    idle = {"codegen.jump-table-cases", "codegen.dispatch-copies", "codegen.hoist",
            "loop.unswitch-threshold", "loop.peel", "loop.library-call", "loop.prefetch-distance",
            "simplify.thread-states", "simplify.early-loads", "simplify.switch-tables"}  # fmt: skip
    assert idle <= set(KNOBS) and not idle & offered


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
@pytest.mark.parametrize(
    ("name", "kernel", "setting"),
    [
        ("codegen.selection.c", "kernel_small_switch", "codegen.jump-table-cases=10000"),
        ("codegen.selection.c", "kernel_products", "codegen.strength-reduction=0"),
        ("simplify.branches.c", "kernel_scanner", "simplify.thread-states=1"),
        ("simplify.branches.c", "kernel_digits", "simplify.specialize=1"),
    ],
)
def test_a_knob_acts_in_a_link(tmp_path, lto, name, kernel, setting):
    def linked(overrides):
        command = ["clang-22", "-O3", lto, "-fuse-ld=lld", FOLDER / name, "-o", "a.o"]
        command += [*plugin_flags("clang-22", tmp_path, overrides), f"-Wl,--load-pass-plugin={PLUGIN}"]
        subprocess.run(command, cwd=tmp_path, check=True)
        return kernels_in(tmp_path / "a.o")[kernel], subprocess.check_output([tmp_path / "a.o", "40"])

    (code, output), (tuned_code, tuned_output) = linked([]), linked([override(f"{kernel}:{setting}")])
    assert tuned_code != code and tuned_output == output


@pytest.mark.parametrize("transform", ["loop-vectorize", "unroll", "select", "loop-nest"])
def test_a_decision_for_one_site_leaves_the_others_in_its_function(tmp_path, transform):
    knob, value, body = {
        "loop-vectorize": ("vectorize.width", 1, "for (int i = 0; i < n; i++) a[i] OP= i;"),
        "unroll": ("unroll.count", 1, "for (long i = 1; i < n; i++) a[i] OP= a[i - 1] >> 1;"),
        "select": ("select.form", 1, "a[0] = a[1] < n ? n OP 77 : 5;"),
        "loop-nest": ("nest.polly", 32, "EACH(i) EACH(j) grid[j][i] OP= j;"),
    }[transform]
    require_polly_for(knob)
    source = tmp_path / "twice.c"
    source.write_text(
        "// Flags:\n#define EACH(i) for (int i = 0; i < 200; i++)\nint grid[200][200]; void g(void);"
        f"void f(int *a, int n) {{ {body.replace('OP', '+')} g(); {body.replace('OP', '^')} }}"
    )
    before = Built(tmp_path, source, []).functions["f"]
    offered = [each["override"] for each in before["options"]]
    key = next(each for each in offered if each["knob"] == knob and each.get("site"))
    after = Built(tmp_path, source, [key | {"value": value}]).functions["f"]
    old, new = (
        {each["site"]: each["summary"] for each in log["decisions"] if each["transform"] == transform}
        for log in (before, after)
    )
    assert len(old) >= 2
    assert {site for site in old if new.get(site) != old[site]} == {key["site"]}


def test_a_running_maximum_is_first_tried_as_a_branch_that_keeps_it(tmp_path):
    source = tmp_path / "peak.c"
    source.write_text(
        "// Flags:\nfloat f(float *a, int n) { float top = 0;"
        "for (int i = 0; i < n; i++) top = a[i] > top ? a[i] : top; return top; }"
    )
    options = Built(tmp_path, source, []).functions["f"]["options"]
    [offer] = [each for each in options if each["override"]["knob"] == "select.form"]
    assert offer["flipping_values"] == [2]


def test_a_loop_that_needs_too_many_overlap_checks_is_offered_more(tmp_path):
    source = tmp_path / "many.c"
    source.write_text(
        "// Flags:\nvoid f(" + "".join(f"int *a{k}, " for k in range(18)) + "long n) { for (long i = 0; i < n; i++) "
        + ", ".join(f"a{k}[i] += {k + 1}" for k in range(18)) + "; }"
    )  # fmt: skip
    before, after = (
        Built(tmp_path, source, plan) for plan in ([], [override("f:vectorize.runtime-checks=512")])
    )
    assert "vectorize.runtime-checks" in before.offers("f")
    assert [each.times_fired("f", "loop-vectorize") for each in (before, after)] == [0, 1]


def test_a_nest_is_found_under_a_loop_that_makes_calls(tmp_path):
    require_polly_for("nest.polly")
    source = tmp_path / "steps.c"
    source.write_text(
        "// Flags:\n#define EACH(i) for (int i = 0; i < 200; i++)\nint grid[200][200]; void g(void);"
        "void f(void) { EACH(step) { EACH(i) EACH(j) grid[j][i] += j; g(); } }"
    )
    assert Built(tmp_path, source, [override("f:nest.polly=32")]).times_fired("f", "loop-nest") == 1


@pytest.mark.parametrize("transform", EFFECTS)
def test_the_search_is_offered_each_knob(untuned, transform):
    require_polly_for(EFFECTS[transform])
    logs = untuned(program_for(transform)).functions.values()
    offered = {each["override"]["knob"] for log in logs for each in log.get("options", [])}
    tested = {override(row[0])["knob"] for row in EFFECTS[transform]}
    # A cost is offered only for vector code that LLVM has priced. These three are not offered on the kernels.
    rare = {"vectorize.runtime-checks", "vectorize.min-trip-count", "inline.vector-bonus"}
    assert [knob for knob in tested - offered - rare if not knob.startswith("cost.")] == []


def test_every_knob_is_tested_above():
    tested = {override(row[0])["knob"] for rows in (*EFFECTS.values(), *SENTENCES.values()) for row in rows}
    with_counts = {name for name, knob in KNOBS.items() if knob["needs_profile"]}
    elsewhere = {"cost.gather", "tuning.no-gather", "codegen.jump-alignment", "model.enable", "rust.whole-program", "profile.counts", "inline.most-locals", *with_counts}
    assert tested | set(FRONT_END) | set(BACK_END) | elsewhere == set(KNOBS)


def test_the_manual_lists_the_catalogue():
    table = subprocess.check_output([BUILD / "bin/truecost", "knobs"], text=True)
    assert table in (Path(__file__).parents[2] / "docs/knobs.md").read_text()
