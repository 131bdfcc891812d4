"""What the command line asks of the daemon, and what it refuses."""

import pytest

TUNE = "tune --build make --run ./a"


def test_the_smallest_use_gets_the_defaults_and_the_callers_surroundings(project, submit):
    project.env["GREETING"] = "hello"
    spec = submit(TUNE)
    assert spec.workload.build == "make"
    assert [(run.command, run.weight) for run in spec.workload.runs] == [("./a", 1)]
    assert (spec.budget_seconds, spec.tune.min_gain, spec.fp_as_flags_allow) == (300, 0.01, False)
    assert spec.caller.directory == bytes(project.folder)
    assert b"GREETING=hello" in spec.caller.environment


def test_every_option_reaches_the_job(submit):
    spec = submit(
        f"{TUNE} --weight 3 --run './b 1' --weight 0.5 --check-run ./c --seed 9 --max-trials 4"
        " --fp as-flags-allow --compare out --mask '[0-9]' --mask '[a,b]' --tolerance 1e-6"
        " --check ./ok --minimize '(.*) s' --min-gain 2% --transform slp --tti-only"
    )
    runs = [(run.command, run.weight) for run in spec.workload.runs]
    assert runs == [("./a", 3), ("./b 1", 0.5), ("./c", 0)]
    rules = spec.workload.output
    assert (rules.compare_files, rules.masks) == (["out"], ["[0-9]", "[a,b]"])
    assert (rules.tolerance, rules.check_command) == (1e-6, "./ok")
    assert (spec.seed, spec.fp_as_flags_allow, spec.workload.minimize) == (9, True, "(.*) s")
    tune = spec.tune
    assert (tune.max_trials, tune.min_gain, tune.transforms, tune.tti_only) == (4, 0.02, ["slp"], 1)


def test_a_command_that_looks_like_a_list_stays_whole(submit):
    spec = submit("tune --build make --run '[ -f a,b ] && ./a || [ 1 ]'")
    assert [run.command for run in spec.workload.runs] == ["[ -f a,b ] && ./a || [ 1 ]"]


def test_durations(submit):
    durations = {"90s": 90, "5m": 300, "1.5h": 5400, "1m30s": 90, "2 min": 120, "45": 45}
    for text, seconds in durations.items():
        assert submit(f"{TUNE} --budget '{text}'").budget_seconds == seconds


def test_a_sweep_without_commands_is_a_short_one_on_the_kernels(submit):
    spec = submit("sweep slp")
    assert (spec.sweep.transform, spec.workload.build) == ("slp", "")
    assert spec.budget_seconds < 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a command"),
        ("tunes", "tunes"),
        (f"{TUNE} --fast", "--fast"),
        ("tune --run ./a", "--build is missing"),
        ("tune --build make --run ''", "--run is empty"),
        (f"{TUNE} --budget soon", "such as 90s, 5m or 1h, not 'soon'"),
        (f"{TUNE} --budget 1m30", "such as 90s"),
        (f"{TUNE} --budget=-5s", "such as 90s"),
        (f"{TUNE} --budget 0", "must be above zero"),
        (f"{TUNE} --budget 1s --budget 2s", "--budget"),
        (f"{TUNE} --max-trials 0", "whole number from 1"),
        (f"{TUNE} --seed 1.5", "whole number"),
        (f"{TUNE} --min-gain 2", "0.02 or 2%"),
        (f"{TUNE} --tolerance nan", "--tolerance takes a fraction"),
        (f"{TUNE} --weight 1 --weight 2", "one --weight for each --run"),
        (f"{TUNE} --fp fast", "exact or as-flags-allow"),
        (f"{TUNE} --maximize a --minimize b", "not both"),
        (f"{TUNE} --mask \"$(printf '\\377')\"", "must be UTF-8"),
        ("sweep vectorise", "choose from loop-vectorize"),
        ("sweep slp --build make", "--run is missing"),
        ("report --format xml", "--format takes"),
        ("cancel last", "whole number"),
    ],
)
def test_a_mistake_is_named_and_starts_no_job(refusal, arguments, message):
    assert message in refusal(arguments)
