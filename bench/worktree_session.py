"""Is a Claude Code session that moves to a worktree served that worktree's verdicts?

    python bench/worktree_session.py FOLDER

FOLDER holds claude, which runs as in hooks_clients.py. The scripted model recalls "LIMIT is 30" on main, enters a
worktree, and recalls again with no `cwd`. In the worktree, LIMIT is 60.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hooks_clients import PROMPT, Scene, anthropic_events, serve
from real_clients import Machine

RECALL = ("mcp__gitmem__recall", {"query": "what is the LIMIT"})


def recall_replies(request):
    """What the model was told for each of its recalls, in order."""
    blocks = [
        block
        for message in json.loads(request)["messages"]
        for block in message["content"]
        if isinstance(block, dict)
    ]
    recalls = {block["id"] for block in blocks if block.get("name") == RECALL[0]}
    return [json.dumps(block["content"]) for block in blocks if block.get("tool_use_id") in recalls]


def play(folder, scratch):
    machine, requests = Machine(scratch, folder), []
    worktree = machine.repo / ".claude/worktrees/side"
    calls = [RECALL, ("EnterWorktree", {"path": str(worktree)}), RECALL]
    url = serve(lambda step, scene: anthropic_events(step, scene, calls), lambda: Scene("", ""), requests, [])
    env = machine.env | {"HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))}
    env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "unused"}

    def run(*command):
        subprocess.run(
            command,
            cwd=machine.repo,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=240,
        )

    machine.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n")
    (machine.repo / "limits.py").write_text("LIMIT = 30\n")
    run("git", "add", "-A")
    run("git", "commit", "-m", "Start")
    run("git", "mem", "remember", "LIMIT is 30", "-f", "limits.py::LIMIT")
    run("git", "mem", "connect", "claude-code", "--yes")
    run("git", "worktree", "add", worktree)
    (worktree / "limits.py").write_text("LIMIT = 60\n")
    run("claude", f"--allowedTools=EnterWorktree,{RECALL[0]}", "-p", PROMPT)
    return recall_replies(requests[-1])


def main(folder):
    if "GITMEM_BENCH_ISOLATED" not in os.environ:
        isolated = os.environ | {"GITMEM_BENCH_ISOLATED": "1"}
        os.execvpe("unshare", ["unshare", "-n", sys.executable, *sys.argv], isolated)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        on_main, in_worktree = play(Path(folder).absolute(), scratch)
    print(f"On main: {on_main}\nIn the worktree: {in_worktree}")
    served = ["] LIMIT is 30" in reply for reply in (on_main, in_worktree)]
    return 0 if served == [True, False] and "worktrees/side" in in_worktree else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
