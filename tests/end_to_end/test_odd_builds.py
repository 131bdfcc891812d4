"""Builds and trees as people have them."""

import json
import os
import sys

import pytest
from long_checks import long, only_always
from programs import BY_SIZE, KERNEL, MAIN, code_size, is_tuned, sized, tune, tune_command, write_program

# What is done to the tree first, the build, and the program that runs.
CASES = {
    "dates of 1970": ("make && touch -d @0 *.c Makefile", "make", "./a"),
    "dates of the future": ("make && touch -d '+1 year' a *.o *.a", "make", "./a"),
    "a copy that keeps its date": ("make", "make && mkdir -p ../bin && cp -pu a ../bin", "../bin/a"),
    "a stripped copy": ("true", "make && install -Ds a ../bin/a", "../bin/a"),
    "stripped in place": ("true", "make && strip a", "./a"),
}
EXTENSION = """
#include <Python.h>
#define main(...) work(__VA_ARGS__)
""" + MAIN.replace("clock() < CLOCKS_PER_SEC / 60", "clock() < CLOCKS_PER_SEC / 8") + """
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) { work(1, 0); return PyModule_Create(&definition); }
"""
SETUP = "from setuptools import *\nsetup(name='fast', ext_modules=[Extension('fast', ['module.c', 'kernel.c'])])"
BENCHMARK = """
#include <benchmark/benchmark.h>
extern "C" void kernel(int *out, const int *in, int n);
static int in[4096], out[4096];
static void run(benchmark::State &state) {
  for (auto _ : state) kernel(out, in, 4096);
  state.SetItemsProcessed(state.iterations() * 4096);
  state.counters["own rate"] = benchmark::Counter(7, benchmark::Counter::kIsRate);
  state.counters["length"] = 4096;
}
BENCHMARK(run)->MinTime(0.02);
BENCHMARK_MAIN();
"""


@pytest.mark.parametrize("case", only_always(["dates of the future", "a stripped copy"], CASES))
def test_the_program_that_runs_is_the_one_that_is_tuned(project, case):
    before, build, program = CASES[case]
    write_program(project)
    project.run(before)
    by_text = f"{program} && readelf -SW {program} | sed -n 's/.* [.]text .*PROGBITS *[^ ]* [^ ]* \\([^ ]*\\).*/0x\\1/p' | xargs printf 'size %d'"
    result = tune(project, build, by_text, BY_SIZE, trials=3)
    assert result["accepted"] and result["functions"][0]["symbol"] == "kernel"
    assert b"\0truecost " in (project.folder / program).read_bytes()
    assert ("kernel" in project.run(f"readelf -sW {program}").stdout) == ("strip" not in case)


def test_a_static_namesake_in_a_library_that_is_built_once_is_left_alone(project):
    write_program(project)
    project.write("bundled.c", "static int kernel(void) { return 1; }\nint (*pointer)(void) = kernel;")
    build = "{ [ -e bundled.o ] || truecost-cc clang-22 -O2 -c bundled.c; } && make"
    assert tune(project, build, sized(), BY_SIZE, trials=3)["accepted"]


def test_names_in_any_encoding(project):
    name = os.fsdecode(b"gr\xf6\xdfe")
    project.write(f"{name}/{name}.c", KERNEL)
    project.write("main.c", MAIN)
    project.write("truecost.toml", 'plan = "truecost.plan"')
    build = f"truecost-cc clang-22 -O3 -fwrapv main.c {name}/{name}.c -o a"
    done = project.run(tune_command(build, sized(), BY_SIZE, trials=3), errors="replace")
    assert json.loads(done.stdout)["accepted"]
    project.run(["truecost", "check", "--build", build])
    assert is_tuned(project)


@long
def test_pip(project):
    project.write("kernel.c", KERNEL)
    project.write("module.c", EXTENSION)
    project.write("setup.py", SETUP)
    project.env |= {"CC": "truecost-cc clang-22", "PYTHONPATH": "../site"}
    build = f"{sys.executable} -m pip install -q --no-index --no-build-isolation --upgrade --target ../site ."
    project.run(build)
    bare = code_size(project, image="../site/fast*.so")
    result = tune(project, build, sized(f"{sys.executable} -c 'import fast'", "../site/fast*.so"), BY_SIZE, trials=2)
    assert result["accepted"]
    assert code_size(project, image="../site/fast*.so") / bare == pytest.approx(result["speedup"])


def test_google_benchmarks_rates_are_not_compared(project):
    project.write("kernel.c", KERNEL)
    project.write("main.cpp", BENCHMARK)
    project.run("clang++-22 -O1 -c main.cpp")
    build = "truecost-cc clang-22 -O3 -c kernel.c && clang++-22 main.o kernel.o -lbenchmark -o a"
    result = tune(project, build, "./a --benchmark_format=json", ["--no-profile"], trials=1, budget="20s")
    assert result["metric"] == "score" and not result["findings"]
    assert "own rate" in result["stderr"] and "length" not in result["stderr"]
