#!/usr/bin/python3
"""How fast a shared daemon answers 64 clients on loopback, beside gRPC's own health check."""

import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from workspace import BUILD, ROOT, Workspace, print_heading, print_row, workspace

ROUNDS = 9
TOKEN = "the-benchmarks-own-token"
FUNCTIONS_IN_FILE = 10
MODEL_ENTRIES = 30
# Each function has two overrides. The first ?2 are templates, which every compile is sent.
FILL = f"""
WITH RECURSIVE each(n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM each WHERE n + 1 < ?1)
INSERT INTO overrides SELECT NULL, 1, TRUE, 'p', '', 'cpu', 'clang 22.1.8', '-O3', 3,
  iif(n < ?2, '', 'file' || (n / {FUNCTIONS_IN_FILE}) || '.cpp'), '_ZN7project6module8functionEv' || n,
  printf('%016x', n), '', column1, '', '', '', 0, 4, ''
FROM each, (VALUES ('vectorize.width'), ('unroll.count'))"""
MODEL = 'format = 1\ntarget = "cpu"\nllvm = "22.1.8"\nplugin = "1"\n[[model]]\nisa = "cpu:0"\nset = [{}]'


@dataclass
class Server:
    space: Workspace
    pid: int
    address: str
    ca: str
    requests: bytes


def field(number: int, value: bytes) -> bytes:
    return bytes([number << 3 | 2, len(value)]) + value


def plan_requests(functions: int, templates: int) -> bytes:
    files = [random.randrange(templates, functions) // FUNCTIONS_IN_FILE for _ in range(100_000)]
    compiles = (field(1, b"clang 22.1.8") + field(2, b"-O3") + field(3, field(1, b"file%d.cpp" % n)) for n in files)
    return b"".join(b"%d %b" % (len(each), each) for each in (field(1, c) + field(2, b"cpu") for c in compiles))


@contextmanager
def serving(functions: int, templates: int = 0, tls: bool = False) -> Iterator[Server]:
    with workspace() as space:
        costs = (f'{{knob = "cost.arithmetic", type = "v{n + 2}i32", value = 200}}' for n in range(MODEL_ENTRIES))
        (space.folder / "model").write_text(MODEL.format(", ".join(costs)))
        space.run("truecost", "import", "model")
        space.run("truecost", "stop")
        with sqlite3.connect(space.folder / "home/truecost.db") as store:
            store.execute("INSERT INTO projects VALUES ('p', ?)", [field(1, b"p")])
            store.execute(FILL, (functions, templates))
        store.close()
        space.run(*"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=server "
                   "-addext subjectAltName=IP:127.0.0.1 -keyout key -out pem".split())  # fmt: skip
        (space.folder / "tokens").write_text(TOKEN)
        secure = 'certificate = "pem"\nkey = "key"' if tls else ""
        (space.folder / "config").write_text(f'listen = "127.0.0.1:0"\nread_tokens = "tokens"\n{secure}')
        log = space.folder / "log"
        with log.open("w") as errors:
            daemon = subprocess.Popen(["truecostd", "--config", "config"], cwd=space.folder, env=space.env, stderr=errors)
        while not (ready := re.search(r"listening on (\S+).*serves", log.read_text(), re.DOTALL)):
            assert daemon.poll() is None, log.read_text()
            time.sleep(0.1)
        ca = (space.folder / "pem").read_text() if tls else ""
        yield Server(space, daemon.pid, ready[1], ca, plan_requests(functions, templates))


def replay(server: Server, health: bool, reconnect: bool) -> list[float]:
    method = "/grpc.health.v1.Health/Check" if health else "/truecost.v1.Truecost/GetPlan"
    # More than the model alone.
    least_bytes = "0" if health else "2500"
    command = [str(BUILD / "bench/replay"), server.address, method, "64", "3", least_bytes, TOKEN, server.ca, str(int(reconnect))]
    return [float(each) for each in subprocess.check_output(command, input=b"0 " if health else server.requests).split()]


def compare(cases: dict[str, tuple[Server, bool]]) -> None:
    results: dict[tuple[str, bool], list[list[float]]] = {(name, health): [] for name in cases for health in (False, True)}
    for _ in range(ROUNDS):
        for name, health in random.sample(list(results), len(results)):
            server, reconnect = cases[name]
            results[name, health].append(replay(server, health, reconnect))
    for name, (server, _) in cases.items():
        (rate, p99), (health_rate, _) = ([statistics.median(column) for column in zip(*results[name, health])] for health in (False, True))
        peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0])
        print_row(name, f"{rate:,.0f}", f"{p99:.1f} ms", f"{rate / health_rate:.2f}", f"{peak / 1024:.0f} MB")


def main() -> None:
    random.seed(1)
    print_heading("Case", "Plans a second", "p99", "Ratio to health checks", "Daemon's peak memory")
    with ExitStack() as stack:
        usual, large, templates, tls = (
            stack.enter_context(serving(*each))
            for each in ((100_000, 0, False), (1_000_000, 0, False), (100_000, 1000, False), (100_000, 0, True))
        )
        compare({
            "100,000 functions": (usual, False),
            "1,000,000 functions": (large, False),
            "1,000 of 100,000 are templates": (templates, False),
            "TLS": (tls, False),
            "TLS, a new connection for each call": (tls, True),
        })  # fmt: skip
        shutil.copy(ROOT / "examples/jpeg.c", usual.space.folder)
        usual.space.run("truecost", "tune", "--detach", "--build", "truecost-cc clang-22 -O3 jpeg.c -o jpeg -lm", "--run", "./jpeg")
        compare({"During a tuning": (usual, False)})
        assert "running" in usual.space.run("truecost", "jobs")


if __name__ == "__main__":
    main()
