"""What the fuzzer's verdicts rest on."""

import dataclasses
import subprocess
from random import Random

import pytest
from fuzz.builder import Builder, Failure
from fuzz.families import FAMILIES, FLOATS, LOOPS, NESTS, c_program
from fuzz.generators.driver import driver_text
from fuzz.generators.kernel import DOUBLE, FLOAT, LONG_DOUBLE, U32, Kernel, Setting
from fuzz.generators.matrices import matrix
from fuzz.generators.secrets import secret
from fuzz.plan import FILE, FUNCTION, MODEL, Override
from fuzz.product import find_product
from fuzz.program import DRIVER, Program
from fuzz.random_plans import PlanDrawer
from fuzz.requirements import obstacle
from fuzz.survey import Survey
from fuzz.trial import INTEGER, LEAK, REAL, Trial, compare

PRODUCT = find_product(unguarded=False)


@pytest.fixture
def builder(tmp_path):
    """Gives a builder for a kernel of one statement on the array `a`."""
    if reason := obstacle(PRODUCT, FAMILIES["loops"], tmp_path):
        pytest.skip(reason)

    def make(kind, statement):
        kernel = Kernel("kernel", Random(0), Setting())
        kernel.pointer(f"{kind} *a", kernel.buffer(kind, 500))
        files = {"kernels.c": kernel.c_text([statement]), DRIVER: driver_text([kernel])}
        return Builder(PRODUCT, Program(files, ["-O2"], "static"), tmp_path)

    return make


@pytest.mark.parametrize(
    "shapes",
    [NESTS * 10, LOOPS * 10, FLOATS * 8, [matrix] * 8, [secret] * 60],
    ids=["nests", "loops", "floats", "matrices", "secrets"],
)
def test_kernels_have_no_undefined_behaviour(tmp_path, shapes):
    if reason := obstacle(PRODUCT, FAMILIES["leaks" if secret in shapes else "loops"], tmp_path):
        pytest.skip(reason)
    program = c_program(Random(0), shapes, [], "hosted")
    for name, text in program.files.items():
        (tmp_path / name).write_text(text)
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fenable-matrix", "-fuse-ld=lld"]
    subprocess.run(["clang-22", *flags, "-w", *program.files, "-lm"], cwd=tmp_path, check=True)
    variables = {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(["./a.out"], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(done.stdout.splitlines()) == len(shapes)


@pytest.mark.parametrize("kind", [FLOAT, DOUBLE, LONG_DOUBLE], ids=str)
def test_the_digest_tells_zeros_apart_and_not_nans(builder, kind):
    def output(value):
        made = builder(kind, f"a[7] = {value};")
        return made.output(made.build(None))

    assert output("0.0") != output("-0.0")
    assert (
        output('__builtin_nan("")')
        == output('-__builtin_nan("0x4000000000000")')
        != output("__builtin_inf()")
    )


def test_alignment_and_the_stamp_are_no_change_of_code(builder):
    trial = Trial(builder(U32, "for (int i = 0; i < 500; i++) a[i] *= 3;"))
    assert not trial.judge([Override(FUNCTION, "matrix.fuse", 0, function="kernel")]).changed_code
    assert trial.judge([Override(FUNCTION, "vectorize.width", 1, function="kernel")]).changed_code


def test_a_failed_compile_is_a_finding(builder):
    trial = Trial(builder(U32, "a[0] = 1;"))
    verdict = trial.judge([Override(FILE, "vectorize.width", 3)])
    assert not verdict.refused and verdict.failure.kind == "compile fails"


@pytest.mark.parametrize(
    ("statement", "kind"), [("__builtin_trap();", "program crashes"), ("for (;;);", "program hangs")]
)
def test_a_program_that_does_not_end_well_is_a_failure(builder, statement, kind):
    with pytest.raises(Failure) as raised:
        Trial(builder(U32, statement))
    assert raised.value.kind == kind


def test_outputs_are_told_apart_by_kind():
    bare = "a leaks\na integer 1\nb floating-point 2\n"
    assert compare(bare, bare.replace("a leaks\n", "")) is None
    assert compare(bare, "b leaks\n" + bare).kind == LEAK
    assert compare(bare, bare.replace("1", "3")).kind == INTEGER
    assert compare(bare, bare.replace("2", "3")).kind == REAL


def test_a_new_knob_is_drawn_in_every_layer_and_within_its_range():
    new = dataclasses.replace(
        PRODUCT.knobs["unroll.count"], name="brand.new", min=-3, max=9, trial_values=[5]
    )
    knobs = [*PRODUCT.knobs.values(), new]
    drawer = PlanDrawer(Random(0), knobs, Survey(functions=["f"]), ["a.c"], focus=())
    drawn = [each for turn in range(2000) for each in drawer.draw(turn) if each.knob == new.name]
    assert {each.layer for each in drawn} == {MODEL, FILE, FUNCTION}
    assert {-3, 5, 9} <= {each.value for each in drawn} <= set(range(-3, 10))


def test_a_run_does_not_depend_on_the_number_of_jobs(fuzz):
    options = ("--seed", 5, "--only", "loops", "--pairs", 9, "--plans", 3)
    (_, one), (_, two) = fuzz(*options), fuzz(*options, "--jobs", 2)
    if one["skipped"]:
        pytest.skip(one["skipped"]["loops"])
    assert one == two and one["knobs"]
