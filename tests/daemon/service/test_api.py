"""The API as other programs use it."""

import os
import random
import re
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from fake_daemon import PROTO, call, call_on, service
from team import COMPILE, PUBLISHER, READER, plans, refused, serving

OPEN = {"GetPlan", "GetPlanVersions", "ReportCompile", "ListOverrides", "GetModel", "GetCost", "GetStatus", "ImportPlans"}
METHODS = set(service.DESCRIPTOR.services_by_name["Truecost"].methods_by_name)


@pytest.fixture
def address(project):
    with serving(project) as listening:
        yield listening


@pytest.fixture
def channel(address):
    with grpc.insecure_channel(address) as opened:
        yield opened


def test_every_call_needs_a_token_and_only_the_owner_may_run_anything(project, channel):
    for method in METHODS:
        with refused("UNAUTHENTICATED", "needs a token"):
            call_on(channel, method)
        for wrong in (READER[:-1], READER + "s", READER.upper()):
            with refused("UNAUTHENTICATED", "does not know"):
                call_on(channel, method, wrong)
    for method in METHODS - OPEN:
        with refused("PERMISSION_DENIED", "only the owner"):
            call_on(channel, method, PUBLISHER)
    for method in ("GetPlan", "ReportCompile"):
        with refused("PERMISSION_DENIED"):
            call_on(channel, method, PUBLISHER, job_token="guess")
    with refused("PERMISSION_DENIED", "not publish"):
        call_on(channel, "ImportPlans", READER, plans=plans())
    status = call_on(channel, "GetStatus", READER)
    assert status.version and not (status.pid or status.database or status.finished_jobs)


def test_a_loopback_port_with_no_tokens_is_only_read(project):
    with serving(project, "") as address, grpc.insecure_channel(address) as channel:
        assert call_on(channel, "GetPlan").plan.format_version == 1
        with refused("PERMISSION_DENIED"):
            call_on(channel, "ImportPlans", plans=plans())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_cannot_open_the_socket(project):
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        Path(home, "for others").touch()
        project.run(f"umask 0; TRUECOST_HOME={home} truecost prune --days 1")
        assert call(Path(home), "GetStatus").port == 0
        connect = f"import os, socket; os.listdir('{home}'); socket.socket(socket.AF_UNIX).connect('{home}/socket/truecostd.sock')"
        ends = [subprocess.run([sys.executable, "-c", connect], user=user, capture_output=True, text=True, check=False)
                for user in (0, 65534)]  # fmt: skip
        project.run(f"TRUECOST_HOME={home} truecost stop")
    assert ends[0].returncode == 0 and ends[1].stderr.endswith("Permission denied\n")


def test_health_and_reflection_are_standard(channel):
    for name in (b"", b"\n\x14truecost.v1.Truecost"):
        assert channel.unary_unary("/grpc.health.v1.Health/Check")(name, timeout=60) == b"\x08\x01"
    reflect = channel.stream_stream("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
    questions = [b":\0", b'"\x14truecost.v1.Truecost', b'"\x15grpc.health.v1.Health']
    services, ours, health = reflect(iter(questions), timeout=60)
    assert b"truecost.v1.Truecost" in services and b"GetPlanRequest" in ours and b"HealthCheckRequest" in health


def test_lists_come_in_pages(project, channel):
    for target, functions in (("cpu", 1205), ("other", 3), ("third", 1)):
        call_on(channel, "ImportPlans", PUBLISHER, plans=plans(functions, target))
    first = call_on(channel, "ListOverrides", READER, target="cpu", page={"size": 5000})
    last = call_on(channel, "ListOverrides", READER, target="cpu", page={"size": 205, "token": first.next_page_token})
    assert len(first.entries) == 1000 and not last.next_page_token
    assert len({entry.override.function for entry in [*first.entries, *last.entries]}) == 1205
    with refused("INVALID_ARGUMENT", "page token"):
        call_on(channel, "ListOverrides", READER, page={"token": "1 OR 1"})

    page = call(project.home, "ListJobs", page={"size": 2})
    rest = call(project.home, "ListJobs", page={"token": page.next_page_token})
    assert [job.target for job in [*page.jobs, *rest.jobs]] == ["cpu", "other", "third"] and not rest.next_page_token
    assert call_on(channel, "GetStatus", READER).targets == ["cpu", "other", "third"]
    assert len(call_on(channel, "GetPlan", READER, compile=COMPILE, target="other").plan.overrides) == 3


def test_each_kind_of_refusal_has_its_code(project, channel):
    for method in ("CancelJob", "ResumeJob", "WatchJob"):
        with refused("NOT_FOUND", "no job 7"):
            call(project.home, method, job_id=7)
    with refused("INVALID_ARGUMENT", "budget"):
        call(project.home, "SubmitJob")
    with refused("FAILED_PRECONDITION", "job token"):
        call(project.home, "GetPlan", job_token="old")
    with refused("RESOURCE_EXHAUSTED", "4096 sources"):
        call_on(channel, "GetPlan", READER, compile={"sources": [{}] * 4097})
    with refused("RESOURCE_EXHAUSTED"):
        call_on(channel, "GetPlan", READER, target="x" * (16 << 20))
    for wrong, message in (({"knob": "-load=" + "x" * 99999}, "unknown knob"), ({"value": 4096}, "outside"),
                           ({"fingerprint": ""}, "fingerprint")):  # fmt: skip
        with refused("INVALID_ARGUMENT", message):
            call_on(channel, "ImportPlans", PUBLISHER, plans=plans(**wrong))
    assert call(project.home, "GetStatus").finished_jobs == 0


def test_malformed_messages_leave_the_daemon_serving(address, channel):
    chance = random.Random(1)
    sound = service.ImportPlansRequest(plans=plans(3)).SerializeToString()
    codes = set()
    for _ in range(300):
        broken = bytearray(sound[: chance.choice([len(sound), chance.randrange(1, len(sound))])])
        broken[chance.randrange(len(broken))] = chance.randrange(256)
        try:
            channel.unary_unary(f"/truecost.v1.Truecost/{chance.choice(sorted(OPEN))}")(
                bytes(broken), metadata=[("authorization", f"Bearer {PUBLISHER}")], timeout=60
            )
        except grpc.RpcError as refusal:
            codes.add(refusal.code().name)
    assert {"INTERNAL", "INVALID_ARGUMENT"} <= codes <= {"INTERNAL", "INVALID_ARGUMENT", "NOT_FOUND", "PERMISSION_DENIED"}
    with socket.create_connection(address.split(":")) as raw:
        raw.sendall(chance.randbytes(4096))
    assert call_on(channel, "GetStatus", READER).version


def test_a_query_sees_all_of_a_change_or_none(channel):
    def widths(_):
        plan = call_on(channel, "GetPlan", READER, compile=COMPILE, target="cpu").plan
        return len(plan.overrides), len({each.value for each in plan.overrides})

    call_on(channel, "ImportPlans", PUBLISHER, plans=plans(20))
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(widths, range(400))
        for width in (2, 4, 16) * 3:
            call_on(channel, "ImportPlans", PUBLISHER, plans=plans(20, value=width))
        assert set(answers) == {(20, 1)}


def test_the_manuals_client_lists_what_is_served(project, address, channel):
    call_on(channel, "ImportPlans", PUBLISHER, plans=plans(150))
    manual = (PROTO.parent / "docs/api.md").read_text()
    generate, client = re.search(r"```sh\n(protoc.*?)```.*?```python\n(.*?)```", manual, re.DOTALL).groups()
    project.write("client.py", client)
    project.env |= {"PROTO": str(PROTO), "TRUECOST_SERVER": address, "TRUECOST_TOKEN": READER}
    lines = project.run(f"{generate}{sys.executable} client.py cpu").stdout.splitlines()
    assert len(lines) == 150 and lines[0] == "a.c f0 vectorize.width 8"
