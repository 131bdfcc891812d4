"""A tuning counts how often the code runs, and serves the counts."""

import pytest
from long_checks import long, only_always
from programs import BUILD, KERNEL, is_tuned, sized, tune, write_program
from tools import require

# Any plan at all doubles the score, so that no test depends on a clock.
STAMPED = " && echo score $((1 + $(cat {} | grep -c -m1 'truecost [0-9a-f]')))"
BY_STAMP = ["--maximize", r"score (\d+)"]

WORK = """
static unsigned triple(unsigned x) { return 3 * x + 1; }
static unsigned negate(unsigned x) { return ~x; }
unsigned (*steps[])(unsigned) = {triple, negate};
char buffer[64];
volatile unsigned sink;

__attribute__((noinline)) void work(unsigned long size) {
  for (int i = 0; i < 4000000; i++) {
    if (i % 10 == 0) __builtin_memcpy(buffer, buffer + 32, size);
    sink = steps[i % 4 == 0](sink);
  }
}

__attribute__((noinline)) void rest(int turns) {
  for (int i = 0; i < turns; i++) sink += 7;
}

void unused(int *values, int n) {
  for (int i = 0; i < n; i++) values[i] += i;
}
"""
CALLER = """
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
void work(unsigned long), rest(int);
static void *start(void *unused) { work(8); return unused; }
int main(void) {
  pthread_t thread;
  BODY;
  rest(3000000);
  write(1, "done\\n", 5);
}
"""
SERIAL = "work(8); work(8)"
TWO_CALLS = "calls 2; 0: 8M 2; 1: 800k 7.2M; 2: 8=800k; 3: triple=6M negate=2M"
BUILD_WORK = "truecost-cc clang-22 -O2 -w -c work.c main.c && clang-22 work.o main.o -o a"


def write_work(project, body=SERIAL):
    project.write("work.c", WORK)
    project.write("main.c", CALLER.replace("BODY", body))


def tune_counts(project, build=BUILD_WORK, run="./a", image="a", options=(), trials=1):
    return tune(project, build, run + STAMPED.format(image), [*BY_STAMP, *options], trials=trials)


def counts_in(result):
    """Without the first part, which says what is hot."""
    overrides = result["plan"]["overrides"]
    return {each["function"]: each["counts"].partition("; ")[2] for each in overrides if each["counts"]}


@pytest.mark.parametrize(
    "body",
    [
        SERIAL,
        "pthread_create(&thread, 0, start, 0); work(8); pthread_join(thread, 0)",
        "int child = fork(); work(8); if (child == 0) _exit(0); wait(0)",
    ],
    ids=["alone", "threads", "child"],
)
def test_branches_sizes_and_callees_are_counted_though_the_link_is_not_ours(project, body):
    write_work(project, body)
    result = tune_counts(project)
    counts = counts_in(result)
    # Threads and processes that run at once may overwrite each other's values.
    assert counts["work"].startswith("calls 2") and "triple=" in counts["work"]
    assert body != SERIAL or counts["work"] == TWO_CALLS
    assert "unused" not in counts
    assert result["accepted"] and result["trials"] == 1 and result["profile"]["used"]


@long
def test_a_shared_library_is_counted_in_each_process_that_loads_it(project):
    write_work(project, "work(8)")
    build = "truecost-cc clang-22 -O2 -fPIC -shared work.c -o work.so && clang-22 -w main.c ./work.so -o a"
    assert counts_in(tune_counts(project, build, "./a && ./a", "work.so"))["work"] == TWO_CALLS


@long
def test_a_source_that_is_compiled_twice_is_counted_in_the_object_that_runs(project):
    write_work(project)
    result = tune_counts(project, BUILD_WORK + " && truecost-cc clang-22 -O2 -w -c work.c main.c")
    assert counts_in(result)["work"] == TWO_CALLS


@pytest.mark.parametrize("mode", only_always(["-flto=thin"], ["-flto=thin", "-flto"]))
def test_counts_act_in_a_link(project, mode):
    write_work(project)
    build = f"truecost-cc clang-22 -O2 -w {mode} -fuse-ld=lld work.c main.c -o a"
    holds_triple = "objdump --disassemble=work a | grep -q 'lea  *0x1(.*,2)'"
    project.run(f"{build} && ! {holds_triple}")
    result = tune_counts(project, build)
    assert result["accepted"] and "triple=6M" in counts_in(result)["work"]
    project.run(holds_triple)


def test_fortran_is_counted(project):
    require("flang-22")
    project.write(
        "a.f90",
        "program a\n integer(8) :: i, x = 1\n do i = 1, 20000000\n  if (mod(i, 4_8) == 0) then\n"
        "   x = mod(x * 48271, 2147483647_8)\n  end if\n  if (x == 0) print *, i\n end do\n print *, x\nend\n",
    )
    assert "5M 15M" in counts_in(tune_counts(project, "truecost-cc flang-22 -O2 a.f90 -o a"))["_QQmain"]


def test_a_plan_file_gives_the_same_objects_and_an_edit_costs_one_function(project, other):
    write_work(project)
    assert {"work", "rest", "triple"} <= set(counts_in(tune_counts(project)))
    assert "with the profile" in project.run("truecost report").stdout
    project.run("truecost export truecost.plan")
    plan = (project.folder / "truecost.plan").read_text()
    assert TWO_CALLS in plan

    write_work(other)
    other.env["TRUECOST_PLAN"] = str(other.write("truecost.plan", plan))
    other.run(BUILD_WORK)
    assert (other.folder / "work.o").read_bytes() == (project.folder / "work.o").read_bytes()
    other.run("truecost import truecost.plan && truecost export again.plan && cmp again.plan truecost.plan")

    project.write("work.c", "\n" + WORK.replace("3 * x + 1", "3 * x + 2"))
    project.run(BUILD_WORK)
    stale = project.run("truecost status").stdout.partition("Stale entries")[2]
    assert stale.split()[-2:] == ["work.c", "triple"] and stale.count("work.c") == 1

    # No candidate beats the served plan by this score, and still the stale counts go.
    assert not tune_counts(project)["accepted"]
    project.run(f"TRUECOST_STRICT=1 {BUILD_WORK}")
    assert is_tuned(project)

    other.write("truecost.plan", plan.replace("calls 2;", "calls two;"))
    assert "'two' where a count" in other.run(BUILD_WORK).stderr and not is_tuned(other)


@long
def test_ccache_tells_one_set_of_counts_from_another(project):
    write_work(project)
    tune_counts(project)
    project.run("truecost export truecost.plan")
    plan = (project.folder / "truecost.plan").read_text()
    project.env |= {"CCACHE_DIR": str(project.folder / "cache"), "TRUECOST_PLAN": str(project.folder / "truecost.plan")}

    def compiled(text, launcher="ccache"):
        project.write("truecost.plan", text)
        project.run(f"truecost-cc {launcher} clang-22 -O2 -w -c work.c")
        return (project.folder / "work.o").read_bytes()

    other = plan.replace("triple=6M negate=2M", "negate=8M")
    assert compiled(plan) != compiled(other) == compiled(other, launcher="")


def test_the_search_goes_on_from_the_profile(project):
    write_program(project)
    run = sized() + " | { read -r _ size; echo score $((size + 99 * $(grep -c -m1 'truecost [0-9a-f]' a))); }"
    result = tune(project, BUILD, run, BY_STAMP, trials=8)
    assert result["accepted"] and result["profile"]["is_baseline"] and result["patching"]["patched_builds"] > 0
    assert result["speedup"] > result["profile"]["alone"]["value"] > 1
    report = project.run("truecost report").stdout
    assert "with the profile" in report and "with the search" in report


def test_a_profile_that_loses_is_left_out(project):
    write_work(project)
    result = tune(project, BUILD_WORK, sized(symbol="work"), ["--minimize", r"size (\d+)"], trials=1)
    assert result["profile"]["alone"]["value"] < 1 and not result["accepted"] and not is_tuned(project)


@pytest.mark.parametrize("option", only_always(["--no-profile"], ["--no-profile", "--tti-only", "--transform loop-vectorize"]))
def test_it_can_be_left_out(project, option):
    write_program(project)
    result = tune_counts(project, BUILD, options=option.split())
    assert result["accepted"] and not result.get("profile") and not counts_in(result)


def test_where_it_cannot_be_had_the_job_says_why_and_goes_on(project):
    write_program(project)
    result = tune_counts(project, BUILD + " -Wl,--wrap=mmap")
    assert "with counters in the hot files, the build" in result["profile"]["obstacle"]
    assert "going on with no profile" in result["stderr"] and result["accepted"]


def test_the_users_own_profile_is_used_as_it_is(project):
    write_program(project)
    project.run("clang-22 -O3 -fwrapv -fprofile-generate main.c kernel.c -o a && LLVM_PROFILE_FILE=raw ./a")
    project.run("llvm-profdata-22 merge raw -o profile")
    result = tune_counts(project, BUILD + " -fprofile-use=profile")
    assert "your own profile" in result["profile"]["obstacle"] and not counts_in(result)


def test_a_function_whose_results_could_change_goes_without(project):
    write_program(project)
    project.write("kernel.c", KERNEL.replace("(in[i] ^ i)", "(int)__builtin_fminf(in[i], out[i])"))
    result = tune_counts(project, BUILD + " -lm")
    assert "not shown to keep the results" in result["profile"]["obstacle"]
