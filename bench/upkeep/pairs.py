"""Scores saving, `conflicts` and `consolidate` on labelled pairs, and shows where `dream`'s band lies.

    python bench/upkeep/pairs.py [--verbose]

Each file's 150 facts are saved first, then each pair's first text, then its second. A listed pair that
carries no label counts as wrong. The two files of pairs alone go among the facts of recall-heldout.json.
"""

import argparse
import json

import numpy as np
from stores import DATA, cases, facts, scratch_store

from gitmem.core.indexing import with_index
from gitmem.core.lookup import Filter, find
from gitmem.core.saving import Draft
from gitmem.memories import current
from gitmem.upkeep.conflicts import duplicates
from gitmem.upkeep.conflicts.disagreements import conflicts
from gitmem.upkeep.thinking.questions import RELATED

SETS = (("dev", None), ("tune", None), ("heldout", "pairs-tune.jsonl"), ("heldout", "pairs-heldout.jsonl"))


def share(part, whole):
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def score(name, listed, labels, relation, texts, verbose):
    wanted = {pair for pair, label in labels.items() if label == relation}
    right = len(listed & wanted)
    print(f"  {name}: precision {share(right, len(listed))}, recall {share(right, len(wanted))}")
    for heading, pairs in (("wrong", listed - wanted), ("missed", wanted - listed)) if verbose else ():
        for pair in pairs:
            print(f"    {heading} ({labels.get(pair, 'no label')}):", " | ".join(texts[id] for id in pair))


def vectors_of(memories, ids):
    with current(memories) as ws:
        numbers = {find(ws, id).number: id for id in ids}
        found, vectors = with_index(ws, lambda index: index.sentence_vectors(list(numbers)))
    return {numbers[number]: vector for number, vector in zip(found, vectors, strict=True)}


def band(vectors, fact_ids, labels):
    matrix = np.stack([vectors[id] for id in fact_ids])
    cosines = matrix @ matrix.T
    np.fill_diagonal(cosines, -1)
    groups = {
        "any two facts": cosines[np.triu_indices(len(matrix), 1)],
        "a fact and its nearest": cosines.max(axis=1),
        "duplicates": np.array([vectors[a] @ vectors[b] for (a, b), x in labels.items() if x == "duplicate"]),
    }
    for name, values in groups.items():
        if len(values):
            inside = (
                f"in {low}-{high}: {((values >= low) & (values <= high)).mean():.1%}"
                for low, high in (RELATED, (0.65, 0.9))
            )
            print(f"  cosine of {name}: median {np.median(values):.2f}; {'; '.join(inside)}")


def run(name, pairs_file, verbose):
    data = cases(name)
    pairs = [*map(json.loads, (DATA / pairs_file).read_text().splitlines())] if pairs_file else data["pairs"]
    with scratch_store() as memories, current(memories) as ws:
        fact_ids = [memory.id for memory in memories.remember_batch(facts(data))]
        firsts = memories.remember_batch([Draft(pair["a"]) for pair in pairs])
        labels, shown = {}, []
        for pair, first in zip(pairs, firsts, strict=True):
            saved = memories.remember(pair["b"])
            if saved.memory.id != first.id:
                labels[frozenset((first.id, saved.memory.id))] = pair["relation"]
            if pair["relation"] == "contradiction":
                shown.append(first.id in [related.memory.id for related in saved.related])
        texts = {memory.id: memory.text for memory in memories.list()}
        print(f"{pairs_file or f'recall-{name}.json'}: {len(texts)} memories, {len(labels)} labelled pairs")
        print(f"  saving the second of a contradiction shows the first: {share(sum(shown), len(shown))}")
        found = conflicts(ws).contradictions
        listed = {frozenset((pair.older.id, pair.newer.id)) for pair in found}
        score("conflicts", listed, labels, "contradiction", texts, verbose)
        groups = [group.memories for group in duplicates.groups(ws, Filter())]
        listed = {frozenset((first.id, other.id)) for first, *others in groups for other in others}
        score("consolidate", listed, labels, "duplicate", texts, verbose)
        band(vectors_of(memories, texts), fact_ids, labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--verbose", action="store_true", help="print each wrong and missed pair")
    verbose = parser.parse_args().verbose
    for name, pairs_file in SETS:
        run(name, pairs_file, verbose)
