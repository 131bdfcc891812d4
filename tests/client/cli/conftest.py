import pytest
from fake_daemon import FakeDaemon


@pytest.fixture
def daemon(project):
    with FakeDaemon(project.home) as fake:
        fake.events = [{"finished": {"id": 7, "state": "JOB_STATE_DONE", "tune": {}}}]
        yield fake


@pytest.fixture
def submit(project, daemon):
    """Gives the job that some arguments ask for."""

    def run(arguments):
        project.run(f"truecost {arguments}")
        return daemon.specs.pop()

    return run


@pytest.fixture
def refusal(project, daemon):
    """Gives the message for arguments that must start no job."""

    def run(arguments):
        done = project.run(f"truecost {arguments}", check=False)
        assert (done.returncode, done.stdout, daemon.specs) == (2, "", [])
        return done.stderr

    return run
