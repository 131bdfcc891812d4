"""Hot code in loops, libraries, static functions, templates and OpenMP."""

import json
from tools import require

from long_checks import long
from programs import (BUILD, BY_SIZE, KERNEL, MAIN, code_size, is_tuned, query, sized, tune,
                      write_program)  # fmt: skip


def test_one_trial_has_a_candidate_in_each_hot_loop_of_a_function(project):
    write_program(project)
    project.write("mix.h", "static inline int mix(int a, int b) { return a * 3 + (b ^ 5); }\n")
    project.write(
        "kernel.c",
        """#include "mix.h"
        void kernel(int *restrict out, const int *restrict in, int n) {
          for (int i = 0; i < n; i++) out[i] = mix(out[i], in[i]);
          __asm__ volatile("" ::: "memory");
          for (int i = 0; i < n; i++) out[i] = mix(in[i] >> 2, out[i]);
        }""",
    )
    tune(project, options=["--min-gain", "90%", "--transform", "loop-vectorize"], trials=4)
    first_round = query(project, "SELECT plan FROM trials ORDER BY id LIMIT 4")
    sites = [
        {each.get("site") for each in json.loads(plan).get("overrides", []) if each["function"] == "kernel"}
        for (plan,) in first_round
    ]
    assert max(map(len, sites)) == 2


@long
def test_hot_code_in_a_shared_library_under_a_child_process(project):
    write_program(project)
    build = (
        "truecost-cc clang-22 -O3 -fwrapv -fPIC -shared kernel.c -o libkernel.so && "
        "truecost-cc clang-22 -O3 main.c -L. -lkernel -Wl,-rpath,'$ORIGIN' -o a"
    )
    result = tune(project, build, sized("sh -c ./a", "libkernel.so"), BY_SIZE)
    assert result["accepted"] and result["functions"][0]["name"] == "kernel"


def test_static_functions_of_one_name_are_told_apart(project):
    for name, factor in (("left", "3"), ("right", "5")):
        body = "static" + KERNEL.replace("* 3", "* " + factor)
        call = f"void {name}(int *a, int *b, int n) {{ kernel(a, b, n); }}"
        project.write(f"{name}.c", body + call)
    calls = "left(out, in, 4096 - argc), right(out, in, 4096 - argc)"
    project.write(
        "main.c",
        "void left(int *, int *, int), right(int *, int *, int);"
        + MAIN.replace("kernel(out, in, 4096 - argc)", calls),
    )
    result = tune(project, "truecost-cc clang-22 -O3 -fwrapv main.c left.c right.c -o a",
                  options=["--min-gain", "90%"], trials=1)  # fmt: skip
    hot = {(each["name"], each["unit"]) for each in result["functions"] if each["share"] > 0.1}
    assert hot == {("kernel", "left.c"), ("kernel", "right.c")}


def test_every_copy_of_a_template_gets_the_plan(project):
    template = "template <class T>" + KERNEL.replace("restrict", "__restrict").replace("int *", "T *")
    project.write("kernel.h", template)
    project.write("first.cpp", '#include "kernel.h"\nvoid cold(int *a, int *b) { kernel(a, b, *b); }')
    declaration = "void kernel(int *restrict out, const int *restrict in, int n);"
    project.write("main.cpp", MAIN.replace(declaration, '#include "kernel.h"'))
    project.write(
        "Makefile",
        "CXX = truecost-cc clang++-22\nCXXFLAGS = -O3 -fwrapv\n"
        "a: first.o main.o\n\t$(CXX) $^ -o a\n",
    )
    symbol = "_Z6kernelIiEvPT_PKS0_i"
    assert tune(project, "make", sized(symbol=symbol), BY_SIZE)["accepted"]
    assert code_size(project, image="first.o", symbol=symbol) == code_size(
        project, image="main.o", symbol=symbol
    )


@long
def test_an_openmp_loop_in_fortran(project):
    require("flang-22")
    project.write(
        "a.f90",
        """program p
  implicit none
  integer :: a(200000), i, r
  a = 1
  do r = 1, 1500
    !$omp parallel do
    do i = 1, size(a)
      a(i) = iand(a(i) * 3 + ieor(i, r), 65535)
    end do
  end do
  print *, a(77), a(199999)
end program
""",
    )
    project.env |= {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    run = sized(symbol="_QQmain..omp_par")
    build = "truecost-cc flang-22 -O3 -fopenmp a.f90 -o a"
    result = tune(project, build, run, BY_SIZE)
    assert result["accepted"]
    assert is_tuned(project)
    assert any("omp" in override["function"] for override in result["plan"]["overrides"])


@long
def test_a_headers_loop_that_is_inlined_twice_and_then_edited(project):
    header = "static inline" + KERNEL.replace("__attribute__((noinline))", "").replace("kernel", "pass")
    write_program(project)
    project.write("pass.h", header)
    project.write(
        "kernel.c",
        """#include "pass.h"
        __attribute__((noinline)) void kernel(int *restrict out, const int *restrict in, int n) {
          pass(out, in, n / 2);
          __asm__ volatile("" ::: "memory");
          pass(out + n / 2, in, n / 2);
        }""",
    )
    result = tune(project, run=sized(), options=BY_SIZE)
    assert result["accepted"] and is_tuned(project)
    plans = query(project, "SELECT plan FROM trials")
    sites = {each.get("site") for (plan,) in plans for each in json.loads(plan).get("overrides", [])}
    assert len(sites - {None}) >= 2

    project.write("pass.h", "// A comment moves every line.\n" + header)
    project.run(BUILD)
    assert is_tuned(project)
    project.write("pass.h", header.replace("* 3", "* 5"))
    project.run(BUILD)
    assert not is_tuned(project)
