"""A list of all memories that is kept and patched says what a new one would."""

from gitmem.core.all_memories import all_memories
from gitmem.memories import current

FETCH = "def fetch(url):\n    return get(url, timeout=30, retries=3, verify=True)\n"


def kept_list(memories):
    with current(memories) as ws:
        return all_memories(ws)


def test_a_kept_list_follows_every_kind_of_change(project, memories):
    project.commit({"client.py": FETCH, "other.py": "X = 1\n"})
    writer = project.open()
    timeout = writer.remember("TIMEOUT is 30", files=["config.py::TIMEOUT"]).memory
    writer.remember("fetch has a timeout of 30", files=["client.py::fetch"])
    steps = [
        lambda: writer.remember("Deploys need the VPN.", scope="private"),
        lambda: project.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"}),
        lambda: writer.remember("X is 1", files=["other.py::X"], replaces=timeout.id),
        lambda: project.git("checkout", "config.py"),  # The successor, on another file, must step back.
        lambda: writer.restore(timeout.id),
        lambda: project.write({"client.py": "import os\n"}),
        lambda: project.write({"pasted.py": FETCH}),
        lambda: project.write({"pasted.py": FETCH.replace("30", "45")}),
        project.commit,
    ]
    before = kept_list(memories)
    for number, step in enumerate(steps):
        step()
        after = kept_list(memories)
        assert after == project.open().list(all=True), number
        assert after != before, number
        assert kept_list(memories) is after, number
        before = after
