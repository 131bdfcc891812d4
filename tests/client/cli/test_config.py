"""truecost.toml."""

import pytest

CONFIG = """\
# Größe
build = '''
cd "my café"
make'''
run = [
  "./a small",  # most of the use
  "./a large",
]
weight = [3, 0.5]
mask = '\\d+ ms'
maximize = '([0-9.]+) MB/s'
budget = "90s"
max_trials = 20
tolerance = 1e-6
tti-only = true
"""

SAVED = {
    "clean": CONFIG.encode(),
    "crlf": CONFIG.replace("\n", "\r\n").encode(),
    "byte-order mark": CONFIG.encode("utf-8-sig"),
    "no last newline": CONFIG.rstrip().encode(),
    "tabs": CONFIG.replace(" = ", "\t=\t").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_file_holds_any_option_however_it_was_saved(project, submit, form):
    (project.folder / "truecost.toml").write_bytes(SAVED[form])
    spec = submit("tune")
    workload = spec.workload
    assert workload.build == 'cd "my café"\nmake'
    runs = [(run.command, run.weight) for run in workload.runs]
    assert runs == [("./a small", 3), ("./a large", 0.5)]
    assert (workload.output.masks, workload.output.tolerance) == (["\\d+ ms"], 1e-6)
    assert (spec.budget_seconds, spec.tune.max_trials, spec.tune.tti_only) == (90, 20, True)


def test_the_command_line_wins(project, submit):
    project.write("truecost.toml", CONFIG)
    spec = submit("tune --run ./b --minimize '(.*) s' --budget 1m")
    assert [(run.command, run.weight) for run in spec.workload.runs] == [("./b", 1)]
    assert (spec.workload.minimize, spec.budget_seconds, spec.tune.max_trials) == ("(.*) s", 60, 20)


def test_a_sweep_takes_the_options_that_it_has(project, submit):
    project.write("truecost.toml", CONFIG)
    workload = submit("sweep slp").workload
    assert (len(workload.runs), workload.maximize) == (2, "")
    assert submit("sweep slp --config /dev/null").workload.build == ""


def test_a_named_file_must_exist(project, submit, refusal):
    assert "cannot read my options.toml" in refusal("tune --config 'my options.toml'")
    project.write("my options.toml", CONFIG)
    assert submit("tune --config 'my options.toml'").budget_seconds == 90


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"budgit = 5", "unknown key 'budgit'"),
        (b"help = true", "unknown key 'help'"),
        (b"budget = 5m", "Quote text"),
        (b'mask = "\\d+"', "'single quotes'"),
        (b"budget = 'soon'", "--budget takes a duration"),
        (b"budget = ['1s', '2s']", "one value, not a list"),
        (b"transform = 'vectorise'", "there is no transform"),
        (b"json = 'sure'", "true or false"),
        (b"[tune]", "no [section]"),
        (b"max-trials = 2\nmax_trials = 3", "given twice"),
    ],
)
def test_a_mistake_is_given_with_its_line(project, refusal, line, message):
    text = b"build = 'make'\nrun = './a'\n" + line
    (project.folder / "truecost.toml").write_bytes(text)
    printed = refusal("tune")
    assert f"truecost.toml:{len(text.splitlines())}: " in printed
    assert message in printed


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_refused_by_name(project, refusal, encoding):
    (project.folder / "truecost.toml").write_bytes(CONFIG.encode(encoding))
    assert "UTF-8" in refusal("tune")
