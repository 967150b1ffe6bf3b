"""Past the first few, moved code is looked for without git. It must be found all the same."""

from gitmem import Draft


def test_each_of_many_moved_functions_is_followed(project, memories):
    names = [f"load_part_{number}" for number in range(12)]
    code = "".join(
        f"def {name}(key):\n    row = fetch(key, {name!r})\n    return check(row)\n\n\n" for name in names
    )
    project.commit({"old.py": f"VERSION = 1\n{code}"})
    memories.remember_batch([Draft(f"{name} checks its row", files=[f"old.py::{name}"]) for name in names])

    project.commit({"old.py": "VERSION = 1\n", "new.py": code})

    assert [(memory.freshness, memory.paths_now) for memory in memories.list()] == [
        ("fresh", ["new.py"])
    ] * 12
