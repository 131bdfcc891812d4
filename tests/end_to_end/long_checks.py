"""Checks that only scripts/test-long runs, since the others must end in a quarter of an hour."""

import os

import pytest

IS_LONG_RUN = os.environ.get("TRUECOST_LONG_TESTS") == "1"
long = pytest.mark.skipif(not IS_LONG_RUN, reason="a long check; scripts/test-long runs it")


def only_always(chosen, cases):
    """All the cases, as parameters. Those that are not chosen are long checks."""
    assert set(chosen) <= set(cases)
    return [pytest.param(each, marks=() if each in chosen else long) for each in cases]
