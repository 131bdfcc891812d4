"""Trials that compile single functions and replay the link, and the fall-back to the user's build."""

from pathlib import Path

import pytest
from long_checks import long, only_always
from programs import BUILD, BY_SIZE, KERNEL, MAIN, query, sized, tune, write_program

FALL_BACK = "each trial takes your whole build"
CC = "truecost-cc clang-22 -O3 -fwrapv"
OBJECTS = f"{CC} -fPIC -c main.c kernel.c"
THIN = "-flto=thin -fuse-ld=lld"
LINKS = {
    "ThinLTO in one command": (f"{CC} {THIN} main.c kernel.c -o a", "a"),
    "ThinLTO with an archive": (
        f"{OBJECTS} -flto=thin && llvm-ar-22 rcs libk.a kernel.o && {CC} {THIN} main.o -L. -lk -o a",
        "a",
    ),
    "archive by -l, linked by gcc": (f"{OBJECTS} && ar rcs libk.a kernel.o && gcc main.o -L. -lk -o a", "a"),
    "thin archive, response file": (
        f"{OBJECTS} && ar rcsT libk.a kernel.o && echo main.o libk.a > rsp && clang-22 @rsp -o a && rm rsp",
        "a",
    ),
    "shared library": (
        f"{OBJECTS} && clang-22 -shared kernel.o -o libk.so && clang-22 main.o -L. -lk '-Wl,-rpath,$ORIGIN' -o a",
        "libk.so",
    ),
}

# Each hot function leans on something that a patch must share with the rest of its file.
ENTANGLED = """
#include <cstdio>
#include <stdexcept>
static int table[4096], calls;
static thread_local unsigned salt = 7;
struct Sums { explicit Sums(int n); unsigned total = 0; };
__attribute__((noinline)) Sums::Sums(int n) {
  for (int i = 0; i < n; i++) total += (table[i] ^ i) * salt;
}
__attribute__((noinline)) static void mix(const int *n) {
  for (int i = 0; i < *n; i++) table[i] = (table[i] * 3 + i) & 0xffff;
  if (++calls % 1000 == 0) throw std::runtime_error("again");
}
__attribute__((noinline)) static unsigned interpret(int n) {
  static void *const steps[] = {&&add, &&fold, &&stop};
  unsigned sum = 0;
  int at = 0;
add:
  for (int i = 0; i < n; i++) sum += table[i] * at;
  goto *steps[++at < 3 ? table[at] & 1 : 2];
fold:
  for (int i = 0; i < n; i++) sum ^= table[i] + at;
  goto *steps[++at < 3 ? table[at] & 1 : 2];
stop:
  return sum;
}
int main(int argc, char **) {
  unsigned sum = 0;
  for (int round = 0, n = 4096 - argc; round < 8000; round++) {
    try { mix(&n); } catch (const std::exception &) { salt++; }
    sum += Sums(n).total + interpret(n);
  }
  std::printf("%u %d\\n", sum, calls);
}
"""

IMPORTED = """
static int table[4096];
__attribute__((always_inline)) void kernel(int *restrict out, const int *restrict in, int n) {
  volatile char room[2000];
  room[n & 255] = 1;
  for (int i = 0; i < n; i++) out[i] = out[i] * 3 + (table[i] |= in[i]);
}
"""


def paused_compiles(project):
    def is_paused(process):
        try:
            words = (process / "cmdline").read_bytes()
            return any(f"{flag}={project.home}".encode() in words for flag in ("-truecost-pause", "--lto-obj-path"))
        except OSError:
            return False

    return list(filter(is_paused, Path("/proc").glob("[0-9]*")))


@pytest.mark.parametrize("link", only_always(list(LINKS)[1::2], LINKS))
def test_a_trial_does_not_call_the_build(project, link):
    build, image = LINKS[link]
    write_program(project)
    result = tune(project, f"echo >> builds && {build}", sized(image=image), BY_SIZE, trials=10)
    assert result["accepted"] and result["trials"] == 10 and FALL_BACK not in result["stderr"]
    # The survey, the baseline, the recording, the winner and the last one.
    assert (project.folder / "builds").read_text().count("\n") == 5
    assert result["patching"]["functions_compared"] == 1 and result["patching"]["functions_differing"] == 0
    assert b".llvm.truecost." not in (project.folder / image).read_bytes()
    assert paused_compiles(project) == []


@pytest.mark.parametrize("flags", ["", THIN])
def test_patches_share_variables_labels_and_exceptions_with_their_file(project, flags):
    project.write("a.cpp", ENTANGLED)
    result = tune(project, f"truecost-cc clang++-22 -O3 {flags} a.cpp -o a", options=["--min-gain", "90%"], trials=6)
    assert len(result["functions"]) >= 3 and result["findings"] == [] and FALL_BACK not in result["stderr"]
    assert result["patching"]["patched_builds"] >= 4
    assert {outcome for (outcome,) in query(project, "SELECT outcome FROM trials")} <= {"measured", "not-run", "baseline"}


@long
def test_thin_lto_patches_a_loop_that_came_from_another_file_with_its_variables(project):
    # ThinLTO gives `table` a name that changes with the plan.
    project.write("kernel.c", IMPORTED)
    project.write("main.c", MAIN)
    build = f"{CC} -flto=thin -c main.c kernel.c && {CC} {THIN} main.o kernel.o -o a"
    result = tune(project, build, sized(symbol="main"), BY_SIZE, trials=6)
    assert result["accepted"] and FALL_BACK not in result["stderr"]
    assert result["patching"]["functions_compared"] == 1 and result["patching"]["functions_differing"] == 0
    assert query(project, "SELECT detail FROM trials WHERE outcome = 'too-large'") == []


@long
def test_a_link_that_was_not_seen_leaves_the_trials_to_the_build(project):
    write_program(project)
    result = tune(project, BUILD + ".tmp && mv a.tmp a", sized(), BY_SIZE, trials=3)
    assert result["accepted"] and result["patching"]["patched_builds"] == 0
    assert FALL_BACK in result["stderr"] and "no link by a compiler driver made" in result["stderr"]


def test_a_failure_of_patched_programs_alone_is_no_finding(project):
    project.write("kernel.c", KERNEL.replace("{", "{\n  static volatile int calls; calls++;", 1))
    project.write("main.c", MAIN)
    result = tune(project, BUILD, sized("! grep -q llvm.truecost. a && ./a"), BY_SIZE, trials=14)
    assert result["accepted"] and result["findings"] == []
    assert "a patched program failed a run that your build's program passed" in result["stderr"]
