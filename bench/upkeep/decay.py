"""Compares recall with decay on and off.

    python bench/upkeep/decay.py

The facts get random ages of up to three years. In the worst case, every memory that answers a question is
three years old and every other one is new.
"""

import random
from datetime import UTC, datetime, timedelta

from stores import cases, configure, facts, scratch_store

from gitmem.memories import current
from gitmem.upkeep.evaluation import KnownQuestion, evaluate

OLDEST_DAYS = 3 * 365


def run(data, name, ages):
    drafts = [
        draft._replace(time=(datetime.now(UTC) - timedelta(days=age)).isoformat())
        for draft, age in zip(facts(data), ages, strict=True)
    ]
    with scratch_store() as memories:
        saved = dict(zip((m["key"] for m in data["memories"]), memories.remember_batch(drafts), strict=True))
        questions = [KnownQuestion(q["query"], [saved[key] for key in q["answers"]]) for q in data["queries"]]
        for decay in ("false", "true"):
            configure("gitmem.decay", decay)
            with current(memories) as ws:
                found = evaluate(ws, questions)
            print(
                f"  {name}, decay {decay:<5}: hit@1 {found.hit_at_1:.3f}, hit@5 {found.hit_at_5:.3f}, "
                f"MRR {found.mrr:.3f}, silent on unanswerable {found.silent:.2f}"
            )


if __name__ == "__main__":
    for file in ("dev", "heldout"):
        data, chance = cases(file), random.Random(0)
        answers = {key for query in data["queries"] for key in query["answers"]}
        print(f"recall-{file}.json")
        run(data, "random ages", [chance.uniform(0, OLDEST_DAYS) for _ in data["memories"]])
        run(data, "worst case ", [OLDEST_DAYS * (memory["key"] in answers) for memory in data["memories"]])
