"""Random histories of a team that reviews its memories, and what must hold at the end of each.

A world is either the model in review_model.py or real repositories. Both take the same moves.
"""

import random

PEOPLE = ("Ann", "Bob")
# Each move, with how often it is made.
MOVES = {
    "save": 6,
    "edit": 2,
    "forget": 1,
    "commit": 2,
    "reset": 1,
    "reviewer_edits": 2,
    "reviewer_deletes": 2,
    "merge": 2,
    "squash": 3,
    "cherry_pick": 2,
    "revert": 2,
    "fetch": 3,
    "share": 3,
    "respace": 1,
}


def play(world, seed, length):
    chance, made = random.Random(seed), set()
    for turn in range(length):
        (move,) = chance.choices(list(MOVES), list(MOVES.values()))
        person, dice = chance.choice(PEOPLE), chance.randrange(1000)
        made.add((move, person))
        if move == "respace":
            world.fetch(person)
            before = world.state(person)
            world.respace()
            world.fetch(person)
            assert world.state(person) == before, "white space changed a verdict"
        elif move in ("fetch", "share", "commit", "reset", "merge", "squash"):
            getattr(world, move)(person)
        else:
            getattr(world, move)(person, dice, f"Fact number {turn}")
    for person in PEOPLE:
        # Once the picked commit is gone from its branch, it looks like a squash that left the rest out.
        if {("cherry_pick", person), ("reset", person)} <= made:
            world.squash(person)
    check(world)


def check(world):
    """`state` gives each memory's text, and whether it is active and approved, in a checkout of main."""
    for person in PEOPLE * 3:
        world.fetch(person)
        world.share(person)
    states = [world.state(person) for person in (*PEOPLE, "Newcomer")]
    shared = [world.record(person) for person in (*PEOPLE, "Newcomer")]
    assert shared[0] == shared[1] == shared[2], "the clones disagree"
    for id, text in world.entries().items():
        assert states[-1][id] == (text, True, True), "an entry on main is not served as approved"
    for state in states:
        lost = {id for id, (_, active, _) in state.items() if not active} | (world.saved - state.keys())
        assert lost <= world.deleted, "a memory was lost though nobody deleted it"
    for id in world.deleted_on_main - world.entries().keys() - world.edited:
        assert not states[-1].get(id, ("", False))[1], "a deletion on main did not hold"


def pick(items, dice):
    items = sorted(items)
    return items[dice % len(items)] if items else None
