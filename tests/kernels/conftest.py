import functools

import pytest
from kernels import WITH_FMA, Built


@pytest.fixture(scope="session")
def untuned(tmp_path_factory):
    """Gives a kernel program with no override, watched."""

    @functools.cache
    def build(name, target=WITH_FMA):
        return Built(tmp_path_factory.mktemp("untuned"), name, [], target)

    return build
