"""Runs of some seconds, of which the search uses only the start."""

from long_checks import long
from programs import BUILD, KERNEL, query, tune

# The clock sets its length, so that it is long on any CPU, and no candidate makes it shorter.
MAIN = """
#include <stdio.h>
#include <time.h>
typedef void Work(int *restrict, const int *restrict, int);
Work kernel, other;
void step(Work *work);
int main(int argc, char **argv) {
  while (clock() < 2.1 * CLOCKS_PER_SEC) step(argc > 1 && clock() > CLOCKS_PER_SEC ? other : kernel);
  puts("done");
}
"""
STEP = """
void step(void (*work)(int *restrict, const int *restrict, int)) {
  static int in[4096] = {3, 1, 4, 1, 5, 9}, out[4096];
  for (int r = 0; r < 9999; r++) work(out, in, 4096);
}
"""


def tune_long_run(project, run, *options):
    project.write("kernel.c", KERNEL + KERNEL.replace("kernel", "other").replace("3", "5") + STEP)
    project.write("main.c", MAIN)
    return tune(project, BUILD, run, options, trials=2, budget="90s")


@long
def test_the_search_runs_only_the_start_and_the_confirmation_runs_the_whole(project):
    result = tune_long_run(project, "./a 2> /dev/null", "--no-profile", "--min-gain", "50%")
    assert "candidates are screened on its first" in result["stderr"]
    assert result["patching"]["patched_builds"] > 0 and not result["accepted"]
    phases = dict(query(project, "SELECT phase, max(task_clock_seconds) FROM runs GROUP BY phase"))
    assert phases.pop("screen") < 2 and all(seconds > 2 for seconds in phases.values())
    assert b"truecost.visit" not in (project.folder / "a").read_bytes()


@long
def test_a_start_that_is_unlike_the_rest_is_not_used(project):
    result = tune_long_run(project, "./a in-two-phases", "--transform", "matrix")
    assert "the start of the run does not spend its time where the whole does" in result["stderr"]
    assert query(project, "SELECT 1 FROM runs WHERE task_clock_seconds < 2") == []
