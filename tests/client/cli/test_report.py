"""report, explain and compare, on stores whose jobs are written out here."""

import csv
import fcntl
import io
import json
import os
import pty
import re
import sqlite3
import struct
import subprocess
import termios

import pytest
from browser import open_report
from fake_daemon import Evidence, Job
from tools import has_polly
from google.protobuf.json_format import Parse

HOSTILE = "=HYPERLINK(\"x\") </script><img src=x onerror='console.log(1)'>, \033[2J é"


def function(name, share=0.5, unit="a.cpp", **fields):
    return {"name": name, "symbol": re.sub(r"\W", "_", name), "unit": unit, "share": share, "speedup": 1} | fields


def widened(name, speedup=1.9, **fields):
    decision = {"transform": "loop-vectorize", "site": "loop:1", "file": "a.cpp", "line": 12, "llvm_cost": 2,
                "llvm": "width 8, interleave 4", "ours": "width 32, interleave 2", "our_cost": 4}  # fmt: skip
    setting = {"layer": "LAYER_FUNCTION", "function": "f", "site": "loop:1", "knob": "vectorize.width", "value": 32}
    return function(name, speedup=speedup, changed=True, decisions=[decision], settings=[setting], **fields)


def tuning(*functions, speedup=1.5, cost=1, metric="task-clock", **fields):
    interval = {"value": speedup, "low": speedup - 0.02, "high": speedup + 0.02, "pairs": 8}
    result = {"accepted": True, "speedup": interval, "metric": metric, "noise": 0.01, "baseline_cost": cost}
    job = {"state": "JOB_STATE_DONE", "directory": "/src/app", "target": "cpu-a", "compiler": "clang 22.1.7"}
    return job | {"tune": result | {"functions": functions}} | fields


@pytest.fixture
def store(project):
    """Adds jobs to an empty store that a daemon has made and left."""
    project.run("truecostd --idle-exit 0.1")

    def add(*jobs):
        with sqlite3.connect(project.home / "truecost.db") as database:
            for job in jobs:
                record = Parse(json.dumps(job), Job())
                columns = ["state", "created_unix_seconds", "directory", "target", "compiler"]
                row = [*(getattr(record, name) for name in columns), record.SerializeToString()]
                database.execute("INSERT INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        database.close()

    return add


def failure(project, arguments):
    done = project.run(f"truecost {arguments}", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def test_an_empty_store_says_so_in_every_format(project, store):
    for form in ("text", "json", "csv", "html"):
        done = project.run(f"truecost report --format {form}")
        assert "No jobs yet" in done.stdout + done.stderr
    assert json.loads(project.run("truecost report --format json").stdout) == {"jobs": []}
    assert "nothing to explain" in failure(project, "explain f")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        ("touch x.db", "is empty"),
        ("seq 1000 > x.db", "cannot be read as a truecost database"),
        ("CREATE TABLE t (x)", "not a truecost database"),
        ("PRAGMA user_version = 99", "from a newer truecost"),
    ],
)
def test_a_file_that_cannot_be_reported_is_named_and_left_alone(project, store, make, message):
    if "PRAGMA" in make:
        project.run("cp $TRUECOST_HOME/truecost.db x.db")
    if make[0].isupper():
        with sqlite3.connect(project.folder / "x.db") as database:
            database.execute(make)
        database.close()
    else:
        project.run(make)
    before = (project.folder / "x.db").read_bytes()
    for command in ("report", "explain f", "compare 1 2", "reproduce"):
        assert message in failure(project, f"{command} --db x.db")
    assert (project.folder / "x.db").read_bytes() == before and os.listdir(project.folder) == ["x.db"]


def test_a_store_is_read_in_the_middle_of_a_write(project, store):
    store(tuning(widened("blend")))
    with sqlite3.connect(project.home / "truecost.db") as writer:
        writer.execute("DELETE FROM jobs")
        assert "blend" in project.run("truecost report").stdout


@pytest.mark.parametrize(
    ("options", "jobs"),
    [
        ("", [1, 2, 3]),
        ("--last 1", [3]),
        ("--job 2", [2]),
        ("--target cpu-b", [2]),
        ("--project /src/app/", [1, 2]),
        ("--project apple", [3]),
        ("--compiler 22.1.8", [3]),
        ("--compiler clang --target cpu-a", [1, 3]),
    ],
)
def test_filters(project, store, options, jobs):
    store(tuning(), tuning(target="cpu-b", directory="/src/app/build"),
          tuning(directory="/src/apple", compiler="clang 22.1.8"))  # fmt: skip
    found = json.loads(project.run(f"truecost report --format json {options}").stdout)["jobs"]
    assert [job["id"] for job in found] == jobs
    assert "fits" in failure(project, "report --target none")


def in_terminal(project, columns, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    clean = {name: value for name, value in project.env.items() if name not in ("COLUMNS", "NO_COLOR")}
    subprocess.run(["truecost", "report"], env=clean | {"TERM": "xterm"} | variables, stdout=theirs, check=True)
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return text


@pytest.mark.parametrize("columns", [40, 80, 132])
def test_text_fits_its_terminal_and_honours_no_color(project, store, columns):
    store(tuning(widened("größe<" + "std::vector<int>, " * 30 + ">()")))
    assert "\033[32m" in in_terminal(project, columns)
    plain = in_terminal(project, columns, NO_COLOR="1")
    assert "\033" not in plain and columns - 20 < max(map(len, plain.splitlines())) <= columns


def test_names_and_paths_stay_text(project, store):
    store(tuning(widened(HOSTILE, unit="-a.cpp", share=0.09), function("b", 0.5), function("a", 0.1), directory=HOSTILE))
    assert "\033" not in project.run("truecost report").stdout

    rows = list(csv.DictReader(io.StringIO(project.run("truecost report --format csv").stdout)))
    assert (rows[0]["name"], rows[0]["speedup"]) == ("'" + HOSTILE, "1.9")
    [row] = csv.DictReader(io.StringIO(project.run("truecost report --format csv --table mispredictions").stdout))
    assert (row["unit"], row["predicted"]) == ("'-a.cpp", "0.5")
    assert float(row["time_lost"]) == pytest.approx(0.09 * (1 - 1 / 1.9))

    page = open_report(project)
    shown = HOSTILE.replace("\033", "\\x1b")
    assert shown in page["text"] and not {"img", "script"} & set(page["tags"])
    [hot] = (table for table in page["tables"] if "Time" in table)
    assert hot["Time"] == ["b", "a", shown]
    assert hot["Function"] == [shown, "a", "b"]


def test_explain_finds_a_function_by_any_of_its_names(project, store):
    store(tuning(widened("float img::blend<float>(int) const"), function("blend_all(int)"),
                 function("fill", unit="a.c"), function("fill", unit="b.c")))  # fmt: skip
    for name in ("blend", "img::blend", "float_img__blend_float__int__const", "IMG"):
        text = project.run(["truecost", "explain", name]).stdout
        assert "now uses vectors of 32 elements, 2 at a time; without the plan it uses vectors of 8" in text
    assert "#pragma clang loop vectorize_width(32)" in text and "at a.cpp:12" in text
    assert "keeps LLVM's own code" in project.run("truecost explain b.c:fill").stdout
    assert "ambiguous" in (message := failure(project, "explain fill")) and "a.c:fill" in message
    assert "no tuning has a hot function named 'mix'" in failure(project, "explain mix")


def test_a_small_gain_is_a_functions_misprediction_only_if_it_has_the_whole_plan(project, store):
    job = tuning(widened("f", speedup=1.03), speedup=1.03)
    [setting] = job["tune"]["functions"][0]["settings"]
    for plan in ([setting], [setting, setting | {"function": "g"}]):
        store(job | {"tune": job["tune"] | {"plan": {"format_version": 1, "overrides": plan}}})
    jobs = json.loads(project.run("truecost report --format json").stdout)["jobs"]
    assert [job["mispredictions"][0]["function"] for job in jobs] == ["f", "(whole program)"]


@pytest.mark.parametrize(
    ("compiler", "shares"),
    [("rustc 1.95.0 with clang 22.1.7", {"all crates": "25", "f": "75"}), ("clang 22.1.7", {"f": "100"})],
)
def test_joined_crates_get_the_share_of_the_gain_that_came_before_the_search(project, store, compiler, shares):
    job = tuning(widened("f"), speedup=1.2**4)
    job["tune"] |= {"compiler": compiler, "steps": [{"trials": 1, "speedup": 1.2}]}
    store(job)
    rows = re.findall(r"^ *(\d+)% +(all crates|f)\b", project.run("truecost report --job 1").stdout, re.MULTILINE)
    assert {name: share for share, name in rows} == shares


def test_a_faster_setting_is_said_to_have_lost_only_to_one_in_its_own_function(project, store):
    job = tuning(widened("f"))
    job["tune"]["plan"] = {"format_version": 1, "overrides": job["tune"]["functions"][0]["settings"]}
    store(job)
    with sqlite3.connect(project.home / "truecost.db") as database:
        faster = [("f:unroll.count=2", 1.2), ("g:unroll.count=2", 1.1)]
        database.executemany("INSERT INTO attempts VALUES (1, '', '', '', '', '', ?, 3, ?, 0.01)", faster)
    [job] = json.loads(project.run("truecost report --format json").stdout)["jobs"]
    assert [each["reason"].split()[-1] for each in job["rejected"]] == ["kept", "end"]


def test_a_diff_leaves_out_long_stretches_that_are_the_same(project, store):
    store(tuning(widened("f")))
    same = [f"  op{number}" for number in range(40)]
    evidence = Evidence(loop_before=[*same, "  old"], loop_after=[*same, "  new"])
    with sqlite3.connect(project.home / "truecost.db") as database:
        database.execute("INSERT INTO evidence VALUES (1, 'f', 'a.cpp', ?)", [evidence.SerializeToString()])
    text = project.run("truecost explain f").stdout
    assert re.search(r"op7\s+... 24 lines are the same\s+op32\s.*op39\s+-  old\s+\+  new", text, re.DOTALL)


def test_every_equivalent_is_one_that_the_compiler_takes(project, store):
    knobs = [knob for knob in json.loads(project.run("truecost knobs --json").stdout) if "fortran" not in knob["name"]]
    settings = [{"knob": knob["name"], "value": value} for knob in knobs for value in knob["trial_values"][:2]]
    store(tuning(widened("f") | {"settings": settings}))
    text = project.run("truecost explain f").stdout
    pragmas = set(re.findall(r"#pragma [a-z_ ]+\(\w+\)|\[\[clang::code_align.*?\]\]", text))
    flags = {re.sub("=.*", "", flag): flag for flag in re.findall(r"  (-[mf].*)$", text, re.MULTILINE)}
    assert len(pragmas) > 8 and len(flags) > 25
    loops = "".join(f"{pragma}\nfor (int i = 0; i < n; i++) a[i]++;\n" for pragma in pragmas)
    project.write("a.c", f"void f(int *a, int n) {{\n{loops}}}")
    project.run("clang-22 -std=c23 -Werror -fsyntax-only a.c")
    usable = [flag for flag in flags.values() if os.uname().machine == "x86_64" or not re.search("x86|prefer", flag)]
    usable = [flag for flag in usable if has_polly() or "polly" not in flag]
    project.run(f"clang-22 -Werror -O2 -c -x c /dev/null {' '.join(usable)}")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("1 2", 0),
        ("1 3", 3),
        ("3 1", 0),
        ("1 3 --max-loss 30%", 0),
        ("1 3 --by time", 0),
        ("3 1 --by time", 3),
        ("22.1.7 22.1.8 --target cpu-a", 3),
        ("cpu-a cpu-b --compiler 22.1.7", 0),
    ],
)
def test_a_comparison_gates_on_a_loss_beyond_the_noise(project, store, arguments, status):
    store(tuning(widened("f")), tuning(speedup=1.46, target="cpu-b"), tuning(speedup=1.2, cost=0.5, compiler="clang 22.1.8"))
    done = project.run(f"truecost compare {arguments}", check=False)
    assert done.returncode == status and ("(regressed)" in done.stdout) == (status == 3)
    assert json.loads(project.run(f"truecost compare {arguments} --json", check=False).stdout)["regressed"] == (status == 3)


def test_a_comparison_that_says_nothing_does_not_pass(project, store):
    store(tuning(), tuning(metric="cycles"), tuning(target="cpu-b", directory="/src/other"))
    assert "cannot be compared" in failure(project, "compare 1 2")
    assert "no workload in common" in failure(project, "compare cpu-a cpu-b")
    assert "'cpu-c' is not" in failure(project, "compare cpu-a cpu-c")
    assert "no job 9" in failure(project, "compare 1 9")
