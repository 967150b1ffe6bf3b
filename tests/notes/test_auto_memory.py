import json
from pathlib import Path

from gitmem.notes.find import auto_memory


def test_claude_codes_folder_is_found_by_utf16_units_and_left_alone_if_shared():
    folder = Path.home() / ".claude/projects/-code-shop---api"
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/one.md").write_text("Deploys need the VPN.")
    checkout = Path("/code/shop🛒/api")
    (folder / "ours.jsonl").write_text(json.dumps({"cwd": str(checkout)}))
    assert auto_memory([checkout]) == [folder / "memory/one.md"]
    (folder / "theirs.jsonl").write_text(json.dumps({"cwd": "/code/shop___api"}))
    assert auto_memory([checkout]) == []
