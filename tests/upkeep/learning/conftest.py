import json
import re
from pathlib import Path

import pytest

RECORDED = Path(__file__).parent / "transcripts"


@pytest.fixture
def keep(project):
    """Files a transcript where its client would. By default it is the one that the real client wrote."""

    def keep(client="claude", text=None, *, folder=project.root, name="one"):
        place = {
            "claude": f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(folder))}/{name}.jsonl",
            "codex": f".codex/sessions/2026/01/02/rollout-{name}.jsonl",
            "gemini": f".gemini/tmp/{name}/chats/session-{name}.jsonl",
            "copilot": f".copilot/session-state/{name}/events.jsonl",
        }
        file = Path.home() / place[client]
        file.parent.mkdir(parents=True, exist_ok=True)
        if client == "gemini":
            (file.parent.parent / ".project_root").write_text(str(folder))
        text = (RECORDED / f"{client}.jsonl").read_text() if text is None else text
        file.write_text(text.replace("/home/user/repo", json.dumps(str(folder))[1:-1]), "utf-8")
        return file

    return keep


@pytest.fixture
def say(keep):
    """A Claude Code session of these turns. A dict adds to, or overrides, the fields of a turn's record."""

    def say(*turns, name="one", **where):
        rows = []
        for place, turn in enumerate(turns):
            record = {"type": "user", "cwd": "/home/user/repo", "timestamp": f"{name} {place}"}
            rows.append(
                json.dumps(record | (turn if isinstance(turn, dict) else {"message": {"content": turn}}))
            )
        return keep("claude", "\n".join(rows) + "\n", name=name, **where)

    return say
