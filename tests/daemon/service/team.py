"""A real shared daemon on loopback, and plans to fill it with."""

import subprocess
from contextlib import contextmanager

import grpc
import pytest
from fake_daemon import call

READER = "a-token-for-readers"
PUBLISHER = "a-token-for-publishers"
TOKENS = 'read_tokens = "readers"\npublish_tokens = "publishers"\n'
COMPILE = {"compiler": "clang 22.1.8", "codegen_flags": ["-O3"], "sources": [{"unit": "a.c"}]}


def plans(functions=1, target="cpu", **changes):
    overrides = [
        {"layer": "LAYER_FUNCTION", "unit": "a.c", "function": f"f{number}", "fingerprint": f"{number:x}",
         "knob": "vectorize.width", "value": 8} | changes
        for number in range(functions)
    ]  # fmt: skip
    plan = {"format_version": 1, "overrides": overrides}
    return {"target": target, "llvm_version": "22.1.8", "compiles": [{"compiler": "clang", "flags": "-O3", "plan": plan}]}


@contextmanager
def serving(project, config=TOKENS):
    """Gives its address."""
    # As an editor on Windows saves it.
    project.write("readers", f"\ufeff# The build farm\r\n\r\n  {READER}  # all of it\r\n")
    project.write("publishers", PUBLISHER)
    project.write("server.toml", f'listen = "127.0.0.1:0"\n{config}')
    with project.start(["truecostd", "--config", "server.toml", "--idle-exit", "0.1"]) as daemon:
        try:
            log = next(line for line in daemon.stderr if " serves " in line or "critical" in line)
            assert " serves " in log
            yield f"127.0.0.1:{call(project.home, 'GetStatus').port}"
        finally:
            daemon.terminate()
        assert "a-token" not in daemon.stderr.read()


@contextmanager
def refused(code, message=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == code and message in caught.value.details()


def make_certificate(project, name, signer=None):
    signing = ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key"] if signer else []
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", *signing,
         "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{name}.key", "-out", f"{name}.pem"],
        cwd=project.folder, check=True, capture_output=True,
    )  # fmt: skip
