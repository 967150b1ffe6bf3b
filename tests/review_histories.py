"""Random histories of a team that reviews its memories, and what must hold in each.

A world is either the model in review_model.py or real repositories. Both take the same moves.
A memory is named by the turn that saved it, so that two worlds can be compared.
"""

import random

PEOPLE = ("Ann", "Bob")
# Each move, with how often it is made.
MOVES = {
    "save": 6,
    "edit": 3,
    "forget": 1,
    "commit": 5,
    "reset": 1,
    "stack": 1,
    "reviewer_edits": 2,
    "reviewer_deletes": 2,
    "merge": 2,
    "squash": 3,
    "release": 1,
    "cherry_pick": 1,
    "revert": 2,
    "fetch": 3,
    "share": 3,
}


def play(world, seed, length):
    """Returns what the mover was served after each move."""
    chance, served = random.Random(seed), []
    for turn in range(length):
        (move,) = chance.choices(list(MOVES), list(MOVES.values()))
        person, dice = chance.choice(PEOPLE), chance.randrange(1000)
        getattr(world, move)(person, dice, f"Fact number {turn}")
        served.append((move, person, world.served(person)))
    check(world)
    return served


def check(world):
    for person in PEOPLE * 2:
        world.fetch(person)
        world.share(person)
    everyone = (*PEOPLE, "Newcomer")
    records = [world.record(person) for person in everyone]
    assert records[0] == records[1] == records[2], "the clones disagree"
    for person in everyone:
        assert world.served_on_main(person) == world.files_on_main(), "main serves other than its files"
        assert world.retired(person) <= world.deleted, "a memory was retired though nobody deleted it"
    assert not world.retired("Newcomer") & world.files_on_main().keys(), "a memory with a file is retired"


def pick(items, dice):
    items = sorted(items)
    return items[dice % len(items)] if items else None
