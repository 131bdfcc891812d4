"""Both ends of the daemon's socket: a server that answers as a test tells it to, and a client."""

import importlib
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from google.protobuf import json_format

PROTO = Path(__file__).parents[1] / "proto"


def import_protos(*names):
    with tempfile.TemporaryDirectory() as folder:
        sources = sorted(PROTO.glob("truecost/v1/*.proto"))
        subprocess.run(["protoc", f"-I{PROTO}", f"--python_out={folder}", *sources], check=True)
        sys.path.insert(0, folder)
        try:
            return [importlib.import_module(f"truecost.v1.{name}_pb2") for name in names]
        finally:
            sys.path.remove(folder)


service, _job, _evidence = import_protos("service", "job", "evidence")
Job, JobEvent, JobState, Evidence = _job.Job, _job.JobEvent, _job.JobState, _evidence.Evidence


def call_on(channel, method, token=None, **request):
    answer = channel.unary_unary(f"/truecost.v1.Truecost/{method}")(
        getattr(service, f"{method}Request")(**request).SerializeToString(),
        metadata=[("authorization", f"Bearer {token}")] if token else [],
        timeout=60,
    )
    return getattr(service, f"{method}Response").FromString(answer)


def call(home, method, **request):
    """Calls the real daemon."""
    folder = os.open(home / "socket", os.O_PATH)
    try:
        with grpc.insecure_channel(f"unix:/proc/self/fd/{folder}/truecostd.sock") as channel:
            return call_on(channel, method, **request)
    finally:
        os.close(folder)


class FakeDaemon:
    def __init__(self, home):
        self.plan = {"format_version": 1}
        self.stale = []
        self.requests = []
        self.reports = []
        self.specs = []
        # What a watcher of any job is sent.
        self.events = []
        self.answering = threading.Event()
        self.answering.set()

        (home / "socket").mkdir(parents=True)
        (home / "truecost.db").touch()
        # A socket's path may have only 107 bytes.
        self._folder = os.open(home / "socket", os.O_PATH)
        methods = {
            "GetPlan": self._method("GetPlan", self._get_plan),
            "ReportCompile": self._method("ReportCompile", self._report_compile),
            "GetStatus": self._method("GetStatus", lambda _: {}),
            "SubmitJob": self._method("SubmitJob", self._submit_job),
            "WatchJob": grpc.unary_stream_rpc_method_handler(
                lambda *_: (json_format.ParseDict(event, JobEvent()) for event in self.events),
                response_serializer=JobEvent.SerializeToString,
            ),
        }
        self._server = grpc.server(
            ThreadPoolExecutor(8),
            [grpc.method_handlers_generic_handler("truecost.v1.Truecost", methods)],
        )
        self._server.add_insecure_port(f"unix:/proc/self/fd/{self._folder}/truecostd.sock")
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def serve(self, *overrides, watch=()):
        self.plan = {"format_version": 1, "overrides": list(overrides), "watch": list(watch)}

    def stop(self):
        self.answering.set()
        self._server.stop(None).wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        os.close(self._folder)

    @staticmethod
    def _method(name, answer):
        response = getattr(service, f"{name}Response")
        return grpc.unary_unary_rpc_method_handler(
            lambda request, _: json_format.ParseDict(answer(request), response()),
            getattr(service, f"{name}Request").FromString,
            response.SerializeToString,
        )

    def _get_plan(self, request):
        self.requests.append(request)
        self.answering.wait()
        return {"plan": self.plan, "stale_fingerprints": self.stale}

    def _submit_job(self, request):
        self.specs.append(request.spec)
        return {"job_id": 7}

    def _report_compile(self, request):
        self.reports.append(request)
        return {}
