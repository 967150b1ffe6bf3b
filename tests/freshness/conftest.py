import pytest

from gitmem.core.saving import Draft, save
from gitmem.memories import current

CLIENT = """\
RETRIES = 3


def fetch(url, timeout=30):
    headers = {"Accept": "text/plain"}
    response = get(url, timeout=timeout, headers=headers)
    return response.text


def close(session):
    session.flush()
    session.end()
"""


@pytest.fixture
def client():
    return CLIENT


@pytest.fixture
def project(project):
    project.commit({"client.py": CLIENT}, "Add the client")
    return project


@pytest.fixture
def keep():
    """Save a memory without embedding it, which these tests have no use for. Returns its id."""

    def keep(memories, text="fetch times out after 30 seconds", *files, scope=None, **fields):
        with current(memories) as ws:
            draft = Draft(text, files=files or ["client.py::fetch"], **fields)
            return save(ws, [draft], scope)[0].view.memory.id

    return keep


@pytest.fixture
def verdict():
    def verdict(memories, id):
        (memory,) = memories.show(id)
        return memory.freshness

    return verdict
