"""No plan gives a function a large stack frame."""

from safety import WITH_FMA, build, needs_x86

pytestmark = needs_x86
FRAME_GROWTH_LIMIT = 1024
INLINE = "kernel:inline.extra-threshold=5000"


def growth(folder, source, flags, settings, guarded=True):
    """The bytes by which the plan grows the frame of `kernel`."""

    def frame(name, *plan):
        build(folder / name, [source], [*WITH_FMA, *flags, "-fstack-usage", "-c"], *plan)
        [usage] = (folder / name).glob("*.su")
        [line] = [line for line in usage.read_text().splitlines() if ":kernel\t" in line]
        _, size, kind = line.split("\t")
        assert kind == "static"
        return int(size)

    folder.mkdir()
    return frame("tuned", settings, guarded) - frame("bare")


def check_frame_stays(folder, *build_of):
    assert growth(folder / "guarded", *build_of) < FRAME_GROWTH_LIMIT
    assert growth(folder / "unguarded", *build_of, guarded=False) > FRAME_GROWTH_LIMIT


def test_polly_does_not_use_its_recipe_for_matrix_products(tmp_path):
    check_frame_stays(tmp_path, "matrix_product.c", ["-ffp-contract=off"], "kernel:nest.polly=32")


def test_no_plan_inlines_a_callee_with_large_locals(tmp_path):
    check_frame_stays(tmp_path, "large_locals.c", ["-DLOCAL_BYTES=2048"], INLINE)


def test_a_plan_inlines_a_callee_with_small_locals(tmp_path):
    assert growth(tmp_path / "small", "large_locals.c", ["-DLOCAL_BYTES=512"], INLINE) >= 512
