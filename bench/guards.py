"""Do command guards stop the shell lines that break them, and no look-alikes?

    python bench/guards.py bench/data/shell-heldout.jsonl

Each guard is saved in a scratch repository of its own, and each line is sent to the hook in a new session.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

from scratch import new_repository, scratch_home

from gitmem import Draft, Memories
from gitmem.util.errors import InputError
from gitmem_hooks.agent_events import answer


def is_refused(root, session, line):
    event = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(root), "tool_name": "Bash"}
    return '"deny"' in answer(json.dumps(event | {"tool_input": {"command": line}}).encode())


def main(file):
    cases = sorted(
        map(json.loads, Path(file).read_text("utf-8").splitlines()), key=lambda case: case["guard"]
    )
    with scratch_home() as folder:
        for number, (guard, its_cases) in enumerate(groupby(cases, key=lambda case: case["guard"])):
            root = new_repository(folder / str(number))
            try:
                with Memories.open(root) as memories:
                    memories.remember_batch([Draft("Do not run this.", kind="rule", on_command=[guard])])
            except InputError as error:
                print(error.message)
            for session, case in enumerate(its_cases):
                case["refused"] = is_refused(root, str(session), case["line"])
                if case["refused"] != case["breaks"]:
                    print(case)
    for breaks, name in ((True, "lines that break a guard"), (False, "look-alikes")):
        refused = [case["refused"] for case in cases if case["breaks"] == breaks]
        print(f"Refused {sum(refused)} of {len(refused)} {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
