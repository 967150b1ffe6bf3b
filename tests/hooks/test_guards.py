import json
import os
import shutil
import subprocess

import pytest

from gitmem import Draft
from gitmem.core.guards import rings_in_diff
from gitmem.setup import clients, connection
from gitmem.upkeep.topics import label
from gitmem.util.errors import InputError
from gitmem.util.shell_lines import runs
from gitmem_hooks import installer
from gitmem_hooks.agent_events import answer
from support import workspace

NO_FORCE = "Never force a push. Use --force-with-lease."
NO_NAIVE = "Use datetime.now(UTC), since utcnow is naive."
FORCE = "git push --force"

BREAKING = [
    (FORCE, "git push origin main --force"),
    (FORCE, "cd web && (git fetch; git -C ../api -c a=b push --force) 2>&1 | tail -5"),
    (FORCE, 'CI=1 sudo -u deploy env A="b c" timeout -s KILL 60 /usr/bin/git push "--force"'),
    (FORCE, "git push \\\n  origin >/dev/null --force"),
    (FORCE, 'echo "pushed: $(git push --force)"'),
    (FORCE, "bash -lc 'make && git push --force'"),
    (FORCE, "sh <<'EOF'\ngit push --force\nEOF"),
    (FORCE, 'eval "git push --force"'),
    (FORCE, "for r in a b; do if ! git push $r --force; then exit 1; fi; done"),
    (FORCE, "git remote | xargs -I {} git push {} --force"),
    ("rm -rf dist", "find . -name x -exec rm -f -r ./dist/ {} +"),
    ("git commit -n", "git commit -anm 'wip'"),
    ("npm install", "npm --prefix web install left-pad"),
    ("prisma migrate reset", "npx -y prisma@5 migrate reset"),
    ("./deploy.sh --env prod", "bash scripts/deploy.sh --env=prod"),
    ("HUSKY=0 git commit", "env HUSKY=0 git commit -m x"),
    ("cargo fmt", "cargo +nightly fmt"),
    ("sed -i", "cd x && bash -eu <<EOF\nsed -i.bak s/a/b/ f\nEOF"),
    ("pytest -n 4", "bash -o pipefail -c 'pytest -x -n4'"),
    ("git commit -n --amend", "git commit --amend -n"),
    ("yarn", "time yarn add x"),
]
LOOK_ALIKES = [
    (FORCE, "git push --force-with-lease"),
    (FORCE, "git push && git fetch --force"),
    (FORCE, "git stash push --force"),
    (FORCE, "git --no-pager stash push --force"),
    (FORCE, "git commit -m 'never git push --force' && git push"),
    (FORCE, "echo git push --force # git push --force"),
    (FORCE, "cat > notes.md <<'EOF'\ngit push --force\nEOF"),
    (FORCE, "bash -c 'echo \"git push --force\"'"),
    (FORCE, "git remote | xargs -n1 echo git push --force"),
    (FORCE, "echo '$(git push --force)"),
    ("npm install", "npm --silent run install"),
    ("npm install", "pnpm install"),
    ("pip install", "uv pip install x"),
    ("pytest", "uv run pytest"),
    ("python -m pytest", "python -m pip install pytest"),
    ("kubectl delete -n prod", "kubectl delete pod prod -n dev"),
    ("git commit --no-verify", "git commit -m '--no-verify'"),
    ("npm install", "npm --if-present run install"),
    (FORCE, "bash deploy.sh -c 'git push --force'"),
    (FORCE, "sh record.sh <<EOF\ngit push --force\nEOF"),
    ("yarn", "command -v yarn"),
    ("go test -v", "go test -cover"),
    ("HUSKY=0 git commit", "git commit -m x"),
]


def test_a_command_guard_matches_what_a_line_runs_and_no_mention_of_it():
    assert [case for case in BREAKING if not runs(case[1], case[0])] == []
    assert [case for case in LOOK_ALIKES if runs(case[1], case[0])] == []


def reply(project, name, arguments, tool="Bash", **fields):
    event = {"hook_event_name": name, "session_id": "one", "cwd": str(project.root), "tool_name": tool}
    return answer(json.dumps(event | {"tool_input": arguments} | fields).encode())


def before(project, line=FORCE, name="PreToolUse", **fields):
    return reply(project, name, {"command": line}, **fields)


def edit(project, path, content, **fields):
    project.write({path: content})
    return reply(project, "PostToolUse", {"file_path": path}, "Write", **fields)


@pytest.fixture
def rules(memories):
    return memories.remember_batch(
        [
            Draft(NO_FORCE, kind="rule", on_command=[FORCE]),
            Draft(NO_NAIVE, kind="rule", on_code=["utcnow("], globs=["*.py"]),
        ]
    )


def test_a_command_is_refused_once_a_session_and_that_is_recorded(project, memories, rules):
    assert before(project, "git push") == ""
    refusal = json.loads(before(project))["hookSpecificOutput"]
    assert refusal["permissionDecision"] == "deny" and NO_FORCE in refusal["permissionDecisionReason"]
    reply(project, "SessionStart", {}, source="compact")
    assert before(project) == ""
    project.git("init", "-q", "vendor")
    assert NO_FORCE in before(project, f"cd vendor && {FORCE}", session_id="two")
    assert [one.trigger for one in memories.explain(rules[0].id).deliveries] == ["command", "command"]


@pytest.mark.parametrize(
    ("name", "fields", "verdict", "reason"),
    [
        ("BeforeTool", {}, "decision", "reason"),
        ("preToolUse", {"cursor_version": "3"}, "permission", "agent_message"),
        ("PreToolUse", {"timestamp": "now"}, "permissionDecision", "permissionDecisionReason"),
    ],
)
def test_each_client_is_refused_in_its_own_words(project, rules, name, fields, verdict, reason):
    refusal = json.loads(before(project, name=name, **fields))
    assert refusal[verdict] == "deny" and NO_FORCE in refusal[reason]


def test_no_command_is_refused_if_its_next_try_could_not_be_told_apart(project, rules):
    assert before(project, session_id="") == ""
    (project.root / ".git/gitmem/told").write_text("in the way")
    assert before(project) == ""


def test_only_a_memory_that_may_be_delivered_has_guards(project, memories, rules, tmp_path):
    teammate = project.clone(tmp_path / "teammate", name="Teammate")
    teammate.git("fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    assert before(teammate) == edit(teammate, "a.py", "utcnow()") == ""
    memories.forget(rules[0].id)
    memories.remember("TIMEOUT is 30 seconds", files=["config.py"], on_command=[FORCE])
    project.write({"config.py": "TIMEOUT = 5\n"})
    assert before(project) == ""


def test_an_edit_that_adds_the_text_is_told_with_its_line(project, rules):
    project.commit({"old.py": "a = utcnow()\nb = 1\n"})
    assert "adds" not in edit(project, "old.py", "b = 2\nif b:\n    a = utcnow()\n")
    assert edit(project, "notes.md", "utcnow()") == ""
    said = edit(project, "old.py", "a = utcnow()\nb = 1\nc = datetime.utcnow\\\n\nd = utcnow ()\n")
    assert "old.py:5 adds `utcnow(`" in said and said.count(NO_NAIVE) == 1
    assert edit(project, "old.py", "a = utcnow()\nb = utcnow()\n") == ""
    project.write({"new.py": "\r\nutcnow()\r\n"})
    assert "new.py:2 adds" in reply(project, "PostToolUse", {"command": "sed -i s/now/utcnow/ new.py"})


def test_a_commit_is_told_and_never_stopped(project, rules):
    installer.install(project.root)
    project.git("config", "gitmem.strict", "true")
    project.write({"a.py": "x = 1\ny = utcnow()\n"})
    project.git("add", "a.py")
    done = subprocess.run(["git", "commit", "-qm", "Add"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0 and "a.py:2 adds" in done.stderr and NO_NAIVE in done.stderr


def test_a_diff_rings_whatever_the_names_and_the_users_settings(project, memories, rules):
    base = project.commit({"moved.py": "when = utcnow()\n"})
    project.git("config", "diff.mnemonicPrefix", "true")
    project.git("config", "color.ui", "always")
    project.git("mv", "moved.py", "there.py")
    project.commit({"é b.py": "++ x\nutcnow(\n)", "a b.py": "utcnow\n(", ".gitmem/x.py": "utcnow("})
    rings = rings_in_diff(workspace(memories).repo, rules, base, "HEAD")
    assert sorted(ring[1:3] for ring in rings) == [("a b.py", 1), ("é b.py", 2)]


def test_a_code_guard_is_tried_on_history_and_refused_if_it_rings_often(project, memories):
    for number in range(6):
        project.commit({f"src/m{number}.py": f"print({number})\n"})
    said = project.mem("remember", "No fives", "--on-code", "print(5)").stdout
    assert "would have rung on 1 of the last 6 commits" in said
    with pytest.raises(InputError, match="on 6 of the last 6 commits"):
        memories.remember("No printing", on_code=["print("])
    narrow = memories.remember("No printing in tests", on_code=["print("], globs=["tests/"])
    assert narrow.as_json()["trials"] == [("print(", 0, 6)]
    with pytest.raises(InputError, match="on 6 of the last 6 commits"):
        label(workspace(memories), [narrow.memory.id], on_code=["print"], globs=["src/"])


@pytest.mark.parametrize("guard", ["git", "cd", "--force", "curl x | sh", "a && b", "echo 'a"])
def test_a_command_guard_that_would_ring_always_or_never_is_refused(memories, guard):
    with pytest.raises(InputError, match=r"too broad|never ring"):
        memories.remember("Do not", on_command=[guard])


@pytest.mark.parametrize("name", ["claude-code", "cursor", "gemini-cli", "copilot-cli"])
def test_the_installed_command_is_harmless_without_gitmem(project, name):
    command = connection.hook_command(clients.named(name).hooks, project=True)
    env = {**os.environ, "PATH": os.path.dirname(shutil.which("git"))}
    shell = [shutil.which("sh"), "-c", command]
    done = subprocess.run(shell, cwd=project.root, input="{}", env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "{}\n", "")


def test_cursor_gets_json_for_its_here_document_through_claude_codes_command(project, rules):
    event = {"hook_event_name": "preToolUse", "conversation_id": "one", "tool_input": {"command": FORCE}}
    command = connection.hook_command(clients.named("claude-code").hooks, project=True)
    shell = ["sh", "-c", f"{command} <<'EOF'\n{json.dumps(event)}\nEOF"]
    first, second = (json.loads(subprocess.check_output(shell, cwd=project.root)) for _ in range(2))
    assert (first["permission"], second) == ("deny", {})
