import pytest


@pytest.fixture
def lean(make_rig):
    """A server that answers in text."""
    return make_rig(results="text")
