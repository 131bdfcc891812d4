import pytest
from fake_daemon import FakeDaemon
from wrapper_support import SOURCE, Spy


@pytest.fixture
def daemon(project):
    project.write("a.c", SOURCE)
    with FakeDaemon(project.home) as made:
        yield made


@pytest.fixture
def spy(project):
    return Spy(project)
