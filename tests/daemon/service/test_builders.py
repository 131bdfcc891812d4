"""Builders and publishers of a shared daemon."""

import json
import socket
import time

import pytest
from fake_daemon import FakeDaemon, call
from team import PUBLISHER, READER, TOKENS, make_certificate, plans, serving
from tools import require

SOURCE = "void f0(int *restrict a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] * 3 + 1; }\n"
BUILD = "truecost-cc clang-22 -O3 -c a.c"
TLS = 'certificate = "server.pem"\nkey = "server.key"\n'


def tune(builder, width=16):
    """Leaves a plan in its private daemon."""
    builder.write("a.c", SOURCE)
    builder.run("truecost prune --days 1")
    builder.run("clang-22 -O3 -c a.c -fpass-plugin=${PATH%%:*}/../lib/truecost/truecost-plugin.so -mllvm -truecost-log=log")
    log = json.loads(next((builder.folder / "log").glob("*.json")).read_text())
    made = plans(target=call(builder.home, "GetStatus").target, fingerprint=log["functions"][0]["fingerprint"], value=width)
    made["llvm_version"] = builder.run("clang-22 -dumpversion").stdout.strip()
    call(builder.home, "ImportPlans", plans=made, directory=str(builder.folder))


def build(builder, variables=""):
    """Whether the object is tuned, and what was said."""
    said = builder.run(f"rm -f a.o && {variables} {BUILD}").stderr
    return b"truecost " in (builder.folder / "a.o").read_bytes(), said


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def forget(builder):
    builder.run("truecost stop; rm -rf $TRUECOST_HOME")


def test_a_withdrawal_is_published_too(project, other):
    tune(other)
    with serving(project) as address:
        other.env |= {"TRUECOST_SERVER": address, "TRUECOST_TOKEN": PUBLISHER}
        other.run("truecost publish")
        assert build(other) == (True, "")
        assert "withdraws 1 override" in other.run("truecost rollback && truecost publish").stdout
        assert build(other) == (False, "")


def test_what_one_publishes_every_builder_gets_also_in_an_outage(project, other):
    tune(other)
    assert "set TRUECOST_SERVER" in other.run("truecost publish", check=False).stderr
    with serving(project) as address:
        other.env |= {"TRUECOST_SERVER": address, "TRUECOST_TOKEN": READER + "\r\n", "http_proxy": "http://127.0.0.1:1"}
        assert build(other) == (False, "")
        assert "not publish" in other.run("truecost publish", check=False).stderr
        assert "Published 1 override" in other.run(f"TRUECOST_TOKEN={PUBLISHER} truecost publish").stdout
        forget(other)
        assert build(other) == (True, "")
        assert build(other, "TRUECOST_TARGET=another-cpu") == (False, "")
        assert "shared truecostd" in other.run("truecost status").stdout
        assert "imported the daemon on" in project.run("truecost history").stdout
    tuned, said = build(other)
    assert tuned and said.count("warning") == 1 and address in said
    assert build(other) == (True, "")
    assert other.run(f"TRUECOST_STRICT=1 {BUILD}", check=False).returncode == 1
    assert not (other.home / "truecost.db").exists()


def test_a_new_plan_on_the_server_rebuilds_only_what_it_bears_on(project, other):
    tune(other)
    other.write("b.c", SOURCE.replace("f0", "g"))
    other.write("Makefile", "CC = truecost-cc clang-22\nCFLAGS = -O3 -MMD\nall: a.o b.o\n-include *.d\n")
    with serving(project) as address:
        other.env |= {"TRUECOST_SERVER": address, "TRUECOST_TOKEN": PUBLISHER}
        other.run("rm a.o; make && make -q && truecost publish")
        wait_until(lambda: other.run("make -q", check=False).returncode == 1)
        made = other.run("make").stdout
        assert "a.c" in made and "b.c" not in made and b"truecost " in (other.folder / "a.o").read_bytes()


def test_a_builders_compiles_share_one_connection(project, other):
    require("ss")
    other.write("a.c", SOURCE)
    with serving(project) as address:
        other.env |= {"TRUECOST_SERVER": address, "TRUECOST_TOKEN": READER}
        assert other.run(f"for i in 1 2 3 4 5; do {BUILD} -DN=$i -O$((i % 3 + 1)); done").stderr == ""
        # Those that were closed would still be listed, in TIME-WAIT.
        assert len(other.run(f"ss -Htan dst {address}").stdout.splitlines()) == 1
        assert "relay" in other.run("truecost stop").stdout


def test_tls_admits_a_token_or_a_signed_certificate(project, other):
    for name, signer in (("ca", None), ("stranger", None), ("server", "ca"), ("builder", "ca"), ("tuner", "ca")):
        make_certificate(project, name, signer)

    def as_(name):
        return f"TRUECOST_CERTIFICATE={project.folder}/{name}.pem TRUECOST_KEY={project.folder}/{name}.key"

    tune(other)
    with serving(project, f'{TLS}{TOKENS}client_ca = "ca.pem"\npublishers = ["tuner"]') as address:
        other.env |= {"TRUECOST_SERVER": address, "TRUECOST_CA": str(project.folder / "ca.pem")}
        assert "not publish" in other.run(f"{as_('builder')} truecost publish", check=False).stderr
        other.run(f"{as_('tuner')} truecost publish")
        token = f"TRUECOST_TOKEN={READER}"
        for variables, complaint in (
            (as_("builder"), ""),
            (token, ""),
            ("", "needs a token"),
            (token + "x", "does not know"),
            ("TRUECOST_TOKEN='a-token two'", "holds a character"),
            (as_("stranger"), address),
            (f"{token} TRUECOST_CA=", "check TRUECOST_SERVER and TRUECOST_CA"),
            (f"{token} TRUECOST_CA={project.folder}/stranger.pem", "check TRUECOST_SERVER and TRUECOST_CA"),
            (f"{token} TRUECOST_CA=a.c", "PEM"),
            (f"{token} TRUECOST_SERVER=https://{address}", "HOST:PORT"),
        ):
            forget(other)
            tuned, said = build(other, variables)
            assert tuned == (not complaint) and complaint in said and "a-token" not in said
            assert said.count("\n") == bool(complaint)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('listen = "192.0.2.1:7433"\nread_tokens = "tokens"', "needs TLS"),
        (f'listen = "192.0.2.1:7433"\n{TLS}', "needs read_tokens or client_ca"),
        ('listen = "127.0.0.1.example.com:7433"', "needs TLS"),
        ("listen = 7433", "bad.toml:1: listen: it takes text"),
        ('\nport = "1"', "bad.toml:2: port: unknown key"),
        ('read_tokens = "short"', "short:1: a line holds one token"),
        ('read_tokens = "missing"', "cannot read missing"),
        ('key = "tokens"', "not in PEM"),
        ('publishers = ["me"]', "needs client_ca"),
    ],
    ids=range(9),
)
def test_an_unsafe_or_mistaken_configuration_is_refused(project, config, message):
    make_certificate(project, "server")
    project.write("tokens", READER)
    project.write("short", "a-token")
    project.write("bad.toml", config)
    done = project.run("truecostd --config bad.toml", check=False)
    assert done.returncode == 1 and message in done.stderr and "a-token" not in done.stderr
    assert not project.home.exists()


def test_a_port_is_never_shared(project, other):
    with serving(project) as address:
        other.write("same.toml", f'listen = "{address}"')
        assert "in use" in other.run("truecostd --config same.toml", check=False).stderr


def test_a_server_that_accepts_and_never_answers_fails_no_build(other):
    other.write("a.c", SOURCE)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        other.env["TRUECOST_SERVER"] = f"127.0.0.1:{silent.getsockname()[1]}"
        tuned, said = build(other)
        assert not tuned and "did not answer in time" in said
        assert build(other) == (False, "")


def test_a_server_cannot_put_a_flag_on_the_command_line(project, other):
    other.write("a.c", "#ifdef PLANTED\n#error planted\n#endif\n" + SOURCE)
    with FakeDaemon(project.home) as server:
        other.env["TRUECOST_SERVER"] = server.address
        for knob, value, complaint in (("\x1b[2J-load=evil.so", 1, "unknown knob '?[2J"), ("vectorize.width", 4096, "outside")):
            server.serve({"layer": "LAYER_FILE", "knob": knob, "value": value})
            tuned, said = build(other)
            assert not tuned and complaint in said
        server.serve({"layer": "LAYER_FILE", "knob": "vectorize.width", "value": 16})
        server.stale = ["../../planted", "0\0F-DPLANTED"]
        assert build(other)[0]
    assert build(other)[0] and not list(other.home.rglob("planted"))
