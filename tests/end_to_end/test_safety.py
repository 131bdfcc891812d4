"""What a job and `status` do about overrides that are not safe. tests/safety has the plugin's part."""

import re

import pytest
from programs import BUILD, BY_SIZE, KERNEL, MAIN, code_size, query, sized, tune, write_program

WALK = """
void keep(unsigned *row);
unsigned mix(unsigned seed) {
  unsigned row[CELLS];
  for (int i = 0; i < CELLS; i++) row[i] = seed = seed * 77 + (seed >> 9);
#define STIR keep(row); seed += row[seed % CELLS] * 31;
  STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR
  return seed;
}
unsigned walk(int depth, unsigned seed) {
  for (int i = 0; i < 40; i++) seed ^= (seed << 3) + (seed >> 5) * seed;
  return depth == 0 ? seed : walk(depth - 1, mix(seed)) / 3 + seed;
}
"""
WALK_MAIN = """
#include <stdio.h>
#include <time.h>
unsigned walk(int depth, unsigned seed);
void keep(unsigned *row) {}
int main(void) {
  unsigned last;
  do last = walk(2000, 1); while (clock() < CLOCKS_PER_SEC / 30);
  printf("%u\\n", last);
}
"""


@pytest.mark.parametrize(("cells", "fits"), [(8, True), (200, False)])
def test_a_recursive_function_may_not_take_on_a_large_frame(project, cells, fits):
    project.write("kernel.c", WALK)
    project.write("main.c", WALK_MAIN)
    options = ["--maximize", r"size (\d+)", "--transform", "inline"]
    result = tune(project, f"{BUILD} -DCELLS={cells}", sized(symbol="walk"), options)
    rejected = query(project, "SELECT detail FROM trials WHERE outcome = 'too-large'")
    assert (result["accepted"], bool(rejected)) == (fits, not fits)
    assert ("the stack frame of walk grows" in project.run("truecost report").stdout) != fits


REAL_KERNEL = KERNEL.replace("out[i] * 3 + (in[i] ^ i)", "(int)(out[i] * 0.5f + in[i] * 0.25f)")


def test_fast_math_is_tuned_only_with_consent(project):
    write_program(project)
    project.write("kernel.c", REAL_KERNEL)
    build = f"{BUILD} -ffast-math"
    held = tune(project, build, sized(), BY_SIZE)
    assert not held["accepted"] and held["fp_freeable_share"] > 0.5
    assert tune(project, build, sized(), [*BY_SIZE, "--fp", "as-flags-allow"])["accepted"]


def test_a_rounding_mode_that_another_file_sets_holds_real_arithmetic_back(project):
    write_program(project)
    project.write("kernel.c", REAL_KERNEL)
    project.write("main.c", "#include <fenv.h>" + MAIN.replace("  do {", "  fesetround(FE_UPWARD);\n  do {"))
    held = tune(project, f"{BUILD} -lm", sized(), BY_SIZE)
    assert not held["accepted"] and held["fp_withheld_share"] > 0.5
    project.write("main.c", MAIN)
    assert tune(project, f"{BUILD} -lm", sized(), BY_SIZE)["accepted"]


def test_status_names_a_stored_override_that_is_left_out(project):
    write_program(project)
    project.write("kernel.c", REAL_KERNEL)
    build = f"{BUILD} -ffast-math"
    project.run(build)
    bare = code_size(project)
    assert tune(project, build, sized(), [*BY_SIZE, "--fp", "as-flags-allow"])["accepted"]
    project.run("truecost export plan")
    plan = (project.folder / "plan").read_text()

    project.write("plan", plan.replace(", fp_as_flags_allow = true", ""))
    project.run(f"export TRUECOST_PLAN=plan; {build}")
    assert code_size(project) == bare
    assert re.search(r"not shown to be safe.*\n +kernel\.c +kernel +\w+\.", project.run("truecost status").stdout)

    project.run(build)
    assert code_size(project) > bare and "to be safe" not in project.run("truecost status").stdout
