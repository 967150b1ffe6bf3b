import pytest

CLIENT = """\
def fetch(url):
    log(url)
    return session.get(url, timeout=30)


def parse(body):
    return json.loads(body, strict=False)
"""


@pytest.fixture
def stale(project, memories):
    """Two memories that a commit outdated. The branch `release` has the code that they were true of."""
    ids = [
        memories.remember(f"{name} is {value}", files=[f"config.py::{name}"]).memory.id
        for name, value in (("TIMEOUT", 30), ("RETRIES", 3))
    ]
    project.git("branch", "release")
    project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 1 + 2\n"}, "Wait longer")
    return ids


@pytest.fixture
def on_fetch(project, memories):
    project.commit({"client.py": CLIENT})
    project.git("branch", "before")
    return memories.remember(
        "fetch gives up after a timeout of 30 seconds", files=["client.py::fetch"]
    ).memory.id
