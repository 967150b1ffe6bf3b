"""Settling: write the packets of a labelled set for a model to answer blind, and score its answers.

    python bench/settling.py packets CASES FOLDER  --repositories 'CLONES/{owner}+{name}'
    python bench/settling.py score   CASES ANSWERS --repositories 'CLONES/{owner}+{name}'

Each file in FOLDER is what `settle --with` would send for one batch. ANSWERS is JSON Lines, as for
`settle --answers`. Scoring saves the answers in scratch clones, and counts what gitmem then serves.
"""

import argparse
import hashlib
import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from freshness_scoring import git, prepare

import gitmem
from gitmem.core.lookup import find
from gitmem.memories import current
from gitmem.upkeep.settling import answers, backlog, cases, replies
from gitmem.upkeep.settling.answers import settle


def opaque_id(label):
    """The same in every run, unlike a memory's."""
    return hashlib.sha256(f"{label['before']} {label['text']}".encode()).hexdigest()[:16]


def spans(options):
    """For each stretch of history: a workspace at its end, and the labelled cases by the ids of their memories."""
    groups = defaultdict(list)
    for line in options.cases.read_text("utf-8").splitlines():
        label = json.loads(line)
        groups[label["repo"], label["before"], label["after"]].append(label)
    for number, ((repo, before, after), labels) in enumerate(groups.items(), 1):
        print(f"{number} of {len(groups)} spans of history", file=sys.stderr, flush=True)
        owner, name = repo.split("/")
        clone = Path(options.repositories.format(owner=owner, name=name)).resolve()
        with tempfile.TemporaryDirectory() as scratch:
            git(scratch, "clone", "--quiet", "--shared", "--no-checkout", clone, ".")
            prepare(scratch)
            git(scratch, "checkout", "--quiet", "--force", "-B", "main", before)
            with gitmem.Memories.open(scratch) as memories:
                saved = memories.remember_batch(
                    gitmem.Draft(x["text"], files=x[options.links]) for x in labels
                )
                git(scratch, "checkout", "--quiet", "--force", "-B", "main", after)
                with current(memories) as ws:
                    yield ws, {memory.id: label for memory, label in zip(saved, labels, strict=True)}


def write_packets(options):
    packets = []
    for ws, labels in spans(options):
        for view in cases.queue(ws, scope="team"):
            case = cases.case(ws, view)
            packets.append(case.packet.replace(case.id, opaque_id(labels[case.id]), 1))
    packets.sort()  # By id, so that their order says nothing of their labels.
    options.place.mkdir(parents=True, exist_ok=True)
    for number, first in enumerate(range(0, len(packets), backlog.BATCH), 1):
        batch = replies.prompt(packets[first : first + backlog.BATCH])
        (options.place / f"batch-{number:02}.txt").write_text(batch, "utf-8")
    sizes = sorted(map(len, packets))
    print(f"{len(sizes)} packets: median {sizes[len(sizes) // 2]:,} characters, longest {sizes[-1]:,}")


def is_right(label, memory):
    """A true memory must be served in its own words, and a false one must not."""
    served = memory.state == "active" and not memory.withheld and memory.text == label["text"]
    return served == label["true_after"]


def score(options):
    given = {answer.id: answer for answer in answers.read_lines(options.place.read_text("utf-8-sig"))}
    total, before, after, verdicts = Counter(), Counter(), Counter(), Counter()
    for ws, labels in spans(options):
        for id, label in labels.items():
            total[label["true_after"]] += 1
            before[label["true_after"]] += is_right(label, find(ws, id).memory)
        asked = {view.memory.id: cases.case(ws, view).stamp for view in cases.queue(ws, scope="team")}
        answered = {
            id: given[opaque_id(labels[id])]._replace(id=id) for id in asked if opaque_id(labels[id]) in given
        }
        outcome = settle(ws, list(answered.values()), asked, unattended=True)
        actions = dict.fromkeys(asked, "not answered") | dict.fromkeys(answered, "refused")
        actions |= {settled.id: settled.action for settled in outcome.settled}
        verdicts.update(actions.values())
        for id, label in labels.items():
            memory = find(ws, id).memory
            after[label["true_after"]] += is_right(label, memory)
            if options.misses and not is_right(label, memory):
                action = actions.get(id, f"{memory.freshness}, so not asked")
                print(f"{opaque_id(label)} is {label['true_after']}, and was {action}: {label['text']}")
    print("| | False withheld or corrected | True served |\n|---|---|---|")
    for name, right in (("Rules alone", before), ("After settling", after)):
        print(f"| {name} | {share(right[False], total[False])} | {share(right[True], total[True])} |")
    print(f"Unsure: {share(verdicts['unsure'], verdicts.total())} of those asked. All: {dict(verdicts)}")


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=("packets", "score"))
    parser.add_argument("cases", type=Path)
    parser.add_argument("place", type=Path, help="the folder for the packets, or the file of answers")
    parser.add_argument("--repositories", required=True, help="where each clone is, with {owner} and {name}")
    parser.add_argument(
        "--links", choices=("cites", "files"), default="cites", help="cited links or bare paths"
    )
    parser.add_argument("--misses", action="store_true", help="list the cases that end up wrong")
    arguments = parser.parse_args()
    (write_packets if arguments.job == "packets" else score)(arguments)
