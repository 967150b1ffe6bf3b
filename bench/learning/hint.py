"""How often does the hint come for a lasting turn, and for any turn?

    python bench/learning/hint.py bench/data/turns-heldout.jsonl CLONES

A row points at a turn that someone typed in a public repository. CLONES has a clone of each, named OWNER+NAME.
Some turns hold credentials and personal details, so none is printed.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem_hooks.reminder import hint

# A row's `index` counts the turns as these functions do, so they must not follow the product's own reader.
ADDED = r"(?s)<(ide_\w+|system[-_]\w+)>.*?</\1>"
NOT_TYPED = (
    r"<[a-z_-]+[ >]|\[Request interrupted|Implement the following plan:|This session is being continued"
)


def claude_turns(text):
    for line in text.split("\n"):
        try:
            record = json.loads(line)
            content = record["message"]["content"]
        except (ValueError, LookupError, TypeError):
            continue
        if record.get("type") == "user" and not any(
            map(record.get, ("isMeta", "isSidechain", "isCompactSummary"))
        ):
            parts = (
                [content] if isinstance(content, str) else [p["text"] for p in content if p["type"] == "text"]
            )
            turn = re.sub(ADDED, "", "\n".join(parts)).strip()
            if not re.match(NOT_TYPED, turn):
                yield turn


def specstory_turns(text):
    for section in re.split(r"(?m)^(?=_\*\*(?:User|Assistant|Agent)\b.*\*\*_$)", text):
        heading, _, body = section.partition("\n")
        if heading.startswith("_**User") and not body.lstrip().startswith("@agent "):
            yield re.sub(r"(\n+---)+\s*$", "", "\n" + body).strip()


@cache
def turns(clone, commit, path):
    shown = subprocess.run(["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True, check=True)
    read = claude_turns if path.endswith(".jsonl") else specstory_turns
    return list(filter(None, read(shown.stdout.decode(errors="replace").replace("\r\n", "\n"))))


def main(labels, clones):
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(Repository.create_bare(Path(scratch, "empty")))
        for row in map(json.loads, Path(labels).read_text().splitlines()):
            turn = turns(Path(clones, row["repo"].replace("/", "+")), row["commit"], row["path"])[
                row["index"]
            ]
            result = (row["label"] == "lasting", bool(hint(turn, [], settings)))
            results[row["repo"]].append(result)
            results["~all"].append(result)
    for name, found in sorted(results.items()):
        lasting, came = [came for is_lasting, came in found if is_lasting], sum(came for _, came in found)
        print(
            f"{name.lstrip('~')}: {sum(lasting)} of {len(lasting)} lasting turns "
            f"({sum(lasting) / max(len(lasting), 1):.0%}), "
            f"{came} of all {len(found)} ({came / len(found):.1%})"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
