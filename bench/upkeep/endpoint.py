"""Runs every task against a real OpenAI-compatible endpoint, and scores `judge` on the labelled pairs.

    llama-server -m MODEL.gguf --port 8080
    python bench/upkeep/endpoint.py http://127.0.0.1:8080/v1 MODEL [--each N]

It counts usable answers. It says nothing of whether a distilled pattern or an insight is any good.
"""

import argparse
from collections import Counter

from stores import cases, configure, facts, scratch_store

from gitmem.core.saving import Draft
from gitmem.memories import current
from gitmem.upkeep.models import readers
from gitmem.upkeep.thinking import proposals, questions
from gitmem.util.errors import GitmemError

RIGHT = {"contradiction": ("contradiction", "newer-state"), "compatible": ("compatible",)}


def ask(ws, question, tally):
    try:
        filed = proposals.ask(ws, question, readers.chosen(ws))
    except GitmemError as error:
        tally[error.message] += 1
        return []
    tally["proposed something" if filed else "nothing follows"] += 1
    return filed


def main(url, model, each):
    data = cases("dev")
    with scratch_store() as memories, current(memories) as ws:
        configure("gitmem.endpoint", url)
        configure("gitmem.endpointModel", model)
        saved = memories.remember_batch(facts(data))
        for name, asked in (
            ("distill", [questions.question(ws, "distill", [memory.id]) for memory in saved[:each]]),
            ("dream", questions.dreams(ws, each)),
        ):
            tally = Counter()
            for question in asked:
                ask(ws, question, tally)
            print(f"{name}: {dict(tally)}", flush=True)
        for relation, right in RIGHT.items():
            tally = Counter()
            for pair in [pair for pair in data["pairs"] if pair["relation"] == relation][:each]:
                ids = [memory.id for memory in memories.remember_batch([Draft(pair["a"]), Draft(pair["b"])])]
                for proposal in ask(ws, questions.question(ws, "judge", ids), tally):
                    tally["right" if proposal.verdict in right else "wrong"] += 1
            print(f"judge on {relation} pairs: {dict(tally)}", flush=True)
        if waiting := proposals.inbox(ws):
            print("accepted:", proposals.accept(ws, [waiting[0].id])[0].details)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--each", type=int, default=5, help="questions of each kind")
    main(**vars(parser.parse_args()))
