"""Replays a repository's history, to see whether imported rules follow their notes.

    python bench/follow_notes.py CLONE [--commits 300] [--verbose]

The notes are imported at the oldest commit. At each later commit that changes one, every imported rule is compared
with the note by its words alone, which shares no code with the importer. A rule whose words are gone must be withheld,
and one whose words remain should be served. At the newest commit the notes are imported again.
"""

import argparse
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from scratch import scratch_home

import gitmem
from gitmem.memories import current
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import


def git(root, *args):
    return subprocess.run(["git", *args], cwd=root, check=True, capture_output=True, text=True).stdout


def words(text):
    without_bullets = re.sub(r"(?m)^[ \t>]*(\d+[.)] )?", "", text)
    return " " + " ".join(re.findall(r"[^\W_]+", without_bullets)) + " "


def read(path):
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""


def passages(root, entry):
    """The words on the lines that a rule was made from."""
    lines, fact = read(root / entry.source).split("\n"), entry.item.fact
    return [words("\n".join(lines[block.line - 1 : block.end])) for block in (*fact.own, *fact.context)]


def import_notes(root):
    with gitmem.Memories.open(root) as memories, current(memories) as ws:
        plan = plan_import(ws)
        apply_import(ws, plan)
    return plan


def judge(root, rules, sources):
    """For each rule: whether its words have changed, what became of it, and its memory."""
    now = "|".join(words(read(root / source)) for source in sources)
    with gitmem.Memories.open(root) as memories, current(memories) as ws:
        for memory in memories.show(*rules):
            changed = not all(passage in now for passage in rules[memory.id])
            ties = [link for link in memory.links if link.is_note]
            fate = "served"
            if memory.withheld:
                fate = "withheld for its code" if set(ws.judge.glance(ties)) == {"holds"} else "withheld"
            yield "changed" if changed else "unchanged", fate, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--verbose", action="store_true", help="print each rule that was judged otherwise")
    args = parser.parse_args()
    with scratch_home() as scratch:
        os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": f"{scratch}/no-model"}
        root = Path(scratch, "replay")
        git(scratch, "clone", "-q", "--shared", args.clone.resolve(), root)
        newest, *_, oldest = git(root, "rev-list", "--first-parent", f"-{args.commits + 1}", "HEAD").split()
        git(root, "checkout", "-qB", "replay", oldest)
        plan = import_notes(root)
        rules = {entry.id: passages(root, entry) for entry in plan.new}
        sources = {*plan.sources, "AGENTS.md", "CLAUDE.md"}  # A rule may move from one to the other.
        steps = git(
            root, "rev-list", "--first-parent", "--reverse", f"{oldest}..{newest}", "--", *sources
        ).split()
        print(f"{oldest[:8]}..{newest[:8]}: {len(rules)} rules, whose notes {len(steps)} commits change")
        total, wrong = Counter(), {}
        for commit in dict.fromkeys([*steps, newest]):
            git(root, "reset", "-q", "--hard", commit)
            verdicts = list(judge(root, rules, sources))
            total += Counter(verdict[:2] for verdict in verdicts)
            wrong |= {
                m.id: (was, fate, m)
                for was, fate, m in verdicts
                if (was, fate) in (("changed", "served"), ("unchanged", "withheld"))
            }
        for name, counts in (
            ("At the newest commit", Counter(v[:2] for v in verdicts)),
            ("Summed over all", total),
        ):
            print(f"{name}:", ", ".join(f"{n} {was} and {fate}" for (was, fate), n in sorted(counts.items())))
        for was, fate, memory in wrong.values() if args.verbose else ():
            print(f"  {was} but {fate}: {memory.text[:200]!r} ({memory.reason})")
        report_second_import(root, args.verbose)


def report_second_import(root, verbose):
    plan = import_notes(root)
    revised = [entry for entry in plan.new if entry.revises]
    with gitmem.Memories.open(root) as memories:
        served = [memory for memory in memories.list() if not memory.withheld]
    said = {words(entry.text) for entry in plan.entries}
    copies = len(served) - len({words(memory.text) for memory in served} & said)
    print(
        f"Second import: {len(revised)} revised, {len(plan.new) - len(revised)} added, {len(plan.gone)} gone, "
        f"{copies} served twice or in a wording that no note has. A third saves {len(import_notes(root).new)}."
    )
    for entry in revised if verbose else ():
        print(f"  was {entry.revises.memory.text[:130]!r}\n  now {entry.text[:130]!r}")


main()
