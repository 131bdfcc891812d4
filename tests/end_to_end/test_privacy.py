"""Nothing that truecost keeps is open to other users, or holds a secret."""

import json
import stat

import pytest
from programs import BUILD, BY_SIZE, KERNEL, sized, tune, tune_command, when_tuned, write_program

FIRST_USERS = {"wrapper": BUILD, "client": "truecost prune --days 1", "daemon": "truecostd --idle-exit 0.1"}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def open_entries(folder):
    return sorted(path.name for path in folder.iterdir() if mode(path) & 0o077)


def kept_bytes(project):
    reports = project.run("for format in text json html; do truecost report --format $format; done").stdout
    return reports.encode() + b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())


@pytest.mark.parametrize("first", FIRST_USERS)
def test_whoever_makes_the_home_makes_it_private(project, first):
    write_program(project)
    del project.env["TRUECOST_HOME"]
    project.env |= {"XDG_STATE_HOME": str(project.home / "state"), "XDG_CACHE_HOME": str(project.home / "cache")}
    project.run(f"umask 0; {FIRST_USERS[first]}")
    assert mode(project.home / "state/truecost") == mode(project.home / "cache/truecost") == 0o700


@pytest.mark.parametrize("command", [*FIRST_USERS.values(), "truecost report"])
def test_a_home_that_was_open_is_closed(project, command):
    write_program(project)
    project.run(f"truecost prune --days 1 && {BUILD} && truecost stop && chmod -R go+rX $TRUECOST_HOME")
    project.run(command)
    assert mode(project.home) == 0o700 and open_entries(project.home) == []


def test_a_folder_that_holds_other_things_keeps_its_mode_and_the_build_its_umask(project):
    write_program(project)
    project.run("umask 022; mkdir -p $TRUECOST_HOME/cache && touch $TRUECOST_HOME/notes $TRUECOST_HOME/cache/theirs")
    project.run(["sh", "-c", 'umask 002; exec "$@"', "sh", *tune_command(run=sized("./a > out"), options=BY_SIZE, trials=2)])
    assert mode(project.home) == mode(project.home / "cache") == 0o755
    assert (project.home / "truecost.db-wal").exists() and (project.home / "ledger").exists()
    assert open_entries(project.home) == ["cache", "notes"] and open_entries(project.home / "cache") == ["theirs"]
    assert (mode(project.folder / "a"), mode(project.folder / "out")) == (0o775, 0o664)

    project.run("umask 0; mkdir case && truecost reproduce --output case && truecost backup copy.db")
    assert (mode(project.folder / "case"), mode(project.folder / "copy.db")) == (0o700, 0o600)
    assert open_entries(project.folder / "case") == []


def test_no_secret_is_kept_and_the_job_resumes_once_it_has_them_again(project):
    write_program(project)
    project.env |= {"DATABASE_URL": "db://app:leak-url@host", "COLOUR": "/leak-slash", "PIN": "leak"}
    spill = "{ env | grep PIN; echo with $COLOUR; echo part ${DATABASE_URL%@*} $mode; false; }"
    build = f"[ -e go ] || {spill} && {BUILD}"
    run = "export mode=leak-typed; " + sized("./a /leak-slash") + when_tuned(spill)
    failed = project.run(tune_command(build, run, BY_SIZE, trials=1), check=False)
    assert "PIN=[hidden]\n  with [hidden $COLOUR]" in failed.stderr
    assert b"leak" not in kept_bytes(project)

    project.write("go", "")
    assert "set COLOUR and mode" in project.run("env -u COLOUR truecost resume 1", check=False).stderr
    resumed = json.loads(project.run("mode=leak-typed truecost resume 1 --json").stdout)
    assert "[hidden $mode]" in resumed["findings"][0]["detail"].splitlines()[-1]
    project.run("truecost reproduce --finding 1 --output $TRUECOST_HOME/case")
    assert b"leak" not in kept_bytes(project)


@pytest.mark.parametrize(
    ("run", "options"),
    [
        ("./a; echo $SHOWN $$", []),
        ("./a; echo $SHOWN $$ > out", ["--compare", "out"]),
        ("./a", ["--check", "echo $SHOWN; false"]),
        ("./a; echo $SHOWN", ["--maximize", r"rate (\d+)"]),
        ("./a; echo rate $SHOWN", ["--maximize", r"rate (\w+)"]),
    ],
    ids=range(5),
)
def test_the_output_check_shows_output_and_keeps_none(project, run, options):
    write_program(project)
    project.env["SHOWN"] = "xyzzy"
    assert "xyzzy" in project.run(tune_command(run=run, options=options), check=False).stderr
    assert b"xyzzy" not in kept_bytes(project)


def test_code_that_was_given_a_secret_is_not_kept(project):
    write_program(project)
    project.write("kernel.c", "const char *key = KEY;" + KERNEL)
    project.env["LICENCE"] = "leak-compiled"
    assert tune(project, BUILD + ' -DKEY=\\"$LICENCE\\"', sized(), BY_SIZE, trials=2)["accepted"]
    assert "a -D option" in project.run("truecost reproduce", check=False).stderr
