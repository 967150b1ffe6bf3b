"""Checks that importing loses no prose, and draws memories to be read.

    python bench/import_notes.py FOLDER [--draw 50 [--seed N]] [--move]

Every file in FOLDER (but for *.tsv) is imported into a scratch repository. Each of its lines must then stand,
word for word, in a saved memory or in something that the import reported as skipped. The same file with CRLF
and a BOM must give the same memories. The check shares no code with the importer.

With --move, each line must be in a served memory or still in the file, and no heading may be left empty.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt
from scratch import new_repository, scratch_home

import gitmem
from gitmem.memories import current
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.notes.moving_out import apply_moves, plan_moves

# Lines that need not be kept. They are counted, and --verbose prints each.
NOT_PROSE = {
    "tag": re.compile(r"\s*</?[\w-]+( [\w-]+=\S+)*>\s*"),
    "front matter": re.compile(r"(globs|paths|applyTo|alwaysApply):.*"),
    "title": re.compile(r"# .{1,40}"),
}


def words(text):
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def account(content, texts, skipped):
    """Yield what became of each line that has a word in it."""
    kept = "|".join(map(words, texts))
    reported = "|".join(words(skip.text) for skip in skipped)
    # A secret is reported by its line alone.
    unquoted = {skip.line for skip in skipped if not skip.text}
    for number, line in enumerate(content.split("\n"), 1):
        wanted = words(line.removeprefix("description:"))
        if not wanted.strip():
            continue
        if wanted in kept:
            yield "kept", number, line
        elif wanted in reported or number in unquoted:
            yield "reported", number, line
        else:
            yield (
                next((name for name, form in NOT_PROSE.items() if form.fullmatch(line)), "LOST"),
                number,
                line,
            )


def imported(scratch, name, content):
    """The texts that importing one file leaves in a new repository, and what was skipped."""
    root = new_repository(Path(tempfile.mkdtemp(dir=scratch)))
    (root / name).write_bytes(content.encode())
    with gitmem.Memories.open(root) as memories, current(memories) as ws:
        plan = plan_import(ws, [name])
        apply_import(ws, plan)
        return sorted(memory.text for memory in memories.list()), plan.skipped


def empty_headings(content):
    blocks = [token for token in MarkdownIt().parse(content) if token.level == 0 and token.nesting >= 0]
    blocks = [token for token in blocks if token.type != "hr"]
    lines = content.split("\n")
    return {
        lines[block.map[0]]
        for block, following in zip(blocks, [*blocks[1:], None], strict=True)
        if block.type == "heading_open"
        and (not following or (following.type == block.type and following.tag <= block.tag))
    }


def moved(scratch, name, content):
    """The file after `import --move` in a new repository, and the texts that are served there."""
    root = new_repository(Path(tempfile.mkdtemp(dir=scratch)))
    (root / name).write_text(content, encoding="utf-8")
    for command in (["add", "."], ["commit", "-qm", "Add notes"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    with gitmem.Memories.open(root) as memories, current(memories) as ws:
        plan = plan_import(ws, [name])
        moves = plan_moves(ws, plan)
        apply_import(ws, plan)
        apply_moves(ws, moves)
        return (
            (root / name).read_text(encoding="utf-8"),
            [m.text for m in memories.list() if not m.withheld],
            len(plan.new),
        )


def check_moves(scratch, files):
    shares, faults = [], []
    for path in files:
        content = path.read_text(encoding="utf-8-sig")
        after, served, imported = moved(scratch, path.name.rpartition("__")[2], content)
        kept = "|".join(map(words, [after, *served]))
        faults += [
            f"lost: {line}" for line in content.split("\n") if words(line).strip() and words(line) not in kept
        ]
        faults += [f"empty: {line}" for line in empty_headings(after) - empty_headings(content)]
        faults += [f"withheld: {imported - len(served)} of {path.name}"] if len(served) < imported else []
        shares.append(1 - len(after) / len(content))
        print(f"{shares[-1]:4.0%} moved  {path.name}")
    print(*faults, f"Median share moved: {statistics.median(shares):.0%}; {len(faults)} faults", sep="\n")
    return bool(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draw", type=int, default=0, help="print this many memories, drawn at random")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--verbose", action="store_true", help="print every line that is in no memory")
    parser.add_argument("--move", action="store_true", help="check `import --move` instead")
    args = parser.parse_args()
    fates, everything, differing = Counter(), [], 0
    files = [path for path in sorted(args.folder.iterdir()) if path.suffix != ".tsv"]
    with scratch_home() as scratch:
        # Vectors would take most of the time, and no text depends on them.
        os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": f"{scratch}/no-model"}
        if args.move:
            sys.exit(check_moves(scratch, files))
        for path in files:
            # The samples are named OWNER__REPOSITORY__FILE.
            name, content = path.name.rpartition("__")[2], path.read_text(encoding="utf-8-sig")
            texts, skipped = imported(scratch, name, content)
            same = (texts, skipped) == imported(scratch, name, "\ufeff" + content.replace("\n", "\r\n"))
            differing += not same
            everything += texts
            print(f"{len(texts):4} memories {len(skipped):2} skipped  {path.name}", "" if same else "DIFFERS")
            for fate, number, line in account(content, texts, skipped):
                fates[fate] += 1
                if fate == "LOST" or (args.verbose and fate != "kept"):
                    print(f"       {fate}, line {number}: {line[:120]}")
    median = sorted(map(len, everything))[len(everything) // 2]
    print(f"{len(files)} files, {len(everything)} memories, median {median} characters; lines: {dict(fates)}")
    print(f"{fates['LOST']} lines lost; {differing} files differ with CRLF and a BOM")
    if args.draw:
        print(f"Seed {args.seed}")
        for number, text in enumerate(random.Random(args.seed).sample(everything, args.draw), 1):
            print(f"\n[{number}] {text}")
    sys.exit(bool(fates["LOST"] or differing))


main()
