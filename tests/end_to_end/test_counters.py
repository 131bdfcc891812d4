"""The path that counts cycles, with a stand-in for the counters. It says nothing of real ones."""

from pathlib import Path

from programs import query, tune, write_program


def test_a_job_goes_by_cycles_where_they_are_counted(project):
    project.run(f"clang-22 -shared -fPIC {Path(__file__).with_name('counters_stand_in.c')} -o stand-in.so")
    project.env |= {"LD_PRELOAD": str(project.folder / "stand-in.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    write_program(project)
    result = tune(project, options=["--transform", "loop-vectorize", "--min-gain", "50%"], trials=1)
    assert result["metric"] == "cycles" and result["trials"] == 1
    assert query(project, "SELECT DISTINCT metric, cost = cycles, instructions > 0 FROM runs") == [("cycles", 1, 1)]
