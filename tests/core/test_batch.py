"""A batch does what its lines would do, saved one by one."""

import random
import shutil

import pytest

from gitmem import Draft, GitmemError
from gitmem.core.saving import save
from support import Project, workspace

TEXTS = ["The queue is Redis", "the queue is redis.", "The queue is Kafka", "TIMEOUT is 30", "TIMEOUT is 60"]


def test_a_keyed_line_goes_to_the_scope_that_has_its_key(memories):
    memories.remember("My rate is 90", key="rate", scope="private")
    memories.remember_batch([Draft("Deploys need the VPN"), Draft("My rate is 95", key="rate")])
    assert [(m.text, m.scope) for m in memories.list()] == [
        ("My rate is 95", "private"),
        ("Deploys need the VPN", "team"),
    ]


def test_the_last_line_with_a_key_wins_even_if_it_goes_back(memories):
    memories.remember("The queue is Redis", key="queue")
    memories.remember_batch(
        [Draft("The queue is Kafka", key="queue"), Draft("The queue is Redis", key="queue")]
    )
    assert [memory.text for memory in memories.list()] == ["The queue is Redis"]


def test_a_bad_last_line_leaves_every_store_as_it_was(memories):
    memories.remember("My rate is 90", key="rate", scope="private")
    before = memories.list(all=True)
    with pytest.raises(GitmemError):
        memories.remember_batch(
            [Draft("a"), Draft("95", key="rate"), Draft("99", key="rate"), Draft("b", kind="x")]
        )
    assert memories.list(all=True) == before


def random_drafts(chance, ids):
    unreplaced = list(ids)
    for _ in range(12):
        replaces = unreplaced.pop() if unreplaced and chance.random() < 0.15 else None
        yield Draft(
            chance.choice(TEXTS),
            files=chance.choice([[], [], ["config.py::TIMEOUT"], ["config.py::RETRIES"]]),
            kind=chance.choice([None, "note", "pitfall"]),
            tags=chance.choice([[], ["a"], ["b"]]),
            when=chance.choice([None, "deploying"]),
            key=chance.choice([None, "queue", "rate", "new"]),
            replaces=replaces,
        )


def contents(memories):
    """Every memory with its history, in the order of saving, and with no random id."""
    found = memories.list(all=True)
    places = {memory.id: place for place, memory in enumerate(found)}
    blank = dict.fromkeys(["id", "short_id", "etag", "created", "updated", "reason"])
    return [
        (
            memory._replace(**blank, successor=places.get(memory.successor)),
            [change.action for change in memories.explain(memory.id).history],
        )
        for memory in found
    ]


@pytest.mark.parametrize("seed", range(8))
def test_a_batch_equals_its_lines_saved_one_by_one(project, tmp_path, seed):
    chance = random.Random(seed)
    with project.open() as memories:
        ws = workspace(memories)
        team = save(ws, [Draft(TEXTS[0], key="queue"), Draft(TEXTS[3], files=["config.py::TIMEOUT"])])
        private = save(
            ws, [Draft(TEXTS[2], key="rate"), Draft("RETRIES is 3", files=["config.py"])], "private"
        )
    project.write(
        {"config.py": chance.choice(["TIMEOUT = 30\nRETRIES = 3\n", "TIMEOUT = 60\nRETRIES = 3\n"])}
    )
    in_batch = Project(shutil.copytree(project.root, tmp_path / "copy")).open()
    one_by_one = project.open()
    ids = chance.sample([outcome.view.memory.id for outcome in team + private], 3)
    scope = chance.choice([None, None, "team"])

    accepted, outcomes = [], []
    for draft in random_drafts(chance, ids):
        try:
            outcomes += save(workspace(one_by_one), [draft], scope)
            accepted.append(draft)
        except GitmemError as error:
            with pytest.raises(type(error)):
                save(workspace(in_batch), [*accepted, draft], scope)
    together = save(workspace(in_batch), accepted, scope)

    assert [(o.known, bool(o.replaced)) for o in together] == [(o.known, bool(o.replaced)) for o in outcomes]
    assert contents(in_batch) == contents(one_by_one)
