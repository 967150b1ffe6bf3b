"""The hint at a correction, and what the reminder comes for."""

import pytest

from hooks.test_agent_events import told, use
from hooks.test_triggers import run

CORRECTION = "No, always install packages with pnpm, never with npm"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6"


@pytest.fixture(autouse=True)
def set_up(project):
    (project.root / ".git/gitmem").mkdir(exist_ok=True)


def ask(project, prompt):
    return told(project, "UserPromptSubmit", prompt=prompt)


def kept(project):
    return b"".join(file.read_bytes() for file in (project.root / ".git/gitmem").rglob("*") if file.is_file())


def test_a_turn_that_seems_lasting_gets_one_line_in_an_empty_store(project):
    for prompt in (
        CORRECTION,
        "Never push",
        "remember that for next time",
        "Add a list. We don\u2019t use ORMs here.",
    ):
        (line,) = ask(project, prompt).splitlines()
        assert "as a rule" in line and "`user` scope" in line
    assert b"pnpm" not in kept(project) and told(project, "Stop") == ""
    project.git("config", "gitmem.saveReminder", "false")
    assert ask(project, CORRECTION) == ""


def test_other_turns_get_none(project):
    pasted = "Why does this fail?\n```\n// Never call this twice\n```"
    for prompt in (
        "never mind",
        "Do we use Redis?",
        pasted,
        "<system-reminder>Always lint</system-reminder> Add a list",
    ):
        assert ask(project, prompt) == ""


def test_the_hint_names_the_memory_that_failed_also_once_it_was_told(project, memories):
    id = memories.remember("Install packages with pnpm, never with npm", kind="rule").memory.short_id
    for _ in range(2):
        assert f"If [{id}] already says it" in ask(project, CORRECTION)


def test_the_reminder_names_the_command_and_the_error_without_secrets(project):
    for _ in range(2):
        run(
            project, f"./deploy.sh --token {TOKEN}", f"Starting\nError: région {TOKEN} is closed\nExit code 1"
        )
    run(project, f"./deploy.sh --token {TOKEN}")
    assert TOKEN.encode() not in kept(project)
    said = told(project, "Stop")
    assert "`./deploy.sh --token <secret>`" in said and '"Error: région <secret> is closed"' in said


@pytest.mark.parametrize(
    ("command", "error", "reminded"),
    [
        ("uv run pytest -x tests/test_a.py", "FAILED tests/test_a.py::test_one - assert 1 == 2", False),
        ("npm run test:unit", "FAIL src/a.test.ts", False),
        ("go test ./...", "./a.go:3: undefined: Sum\nFAIL", False),
        ("pytest", "E   ConnectionRefusedError: [Errno 111]", True),
    ],
)
def test_red_red_green_is_everyday_work_unless_the_setup_was_at_fault(project, command, error, reminded):
    for _ in range(2):
        run(project, command, error)
        use(project, "Edit")
    run(project, command)
    assert bool(told(project, "Stop")) == reminded


@pytest.mark.parametrize(
    ("commands", "reminded"),
    [
        (["git checkout -- config.py"], True),
        (["git restore ."], True),
        (["git reset --hard"], True),
        (["git commit -am Try", "git revert --no-edit HEAD"], True),
        (["git restore other.py", "git restore --staged config.py", "git checkout main", "git stash"], False),
        (["git commit -am 'No git reset --hard'", "git reset --hard origin/main"], False),
    ],
)
def test_the_reminder_comes_when_the_agent_throws_its_edits_away(project, commands, reminded):
    project.write({"config.py": "", "other.py": ""})
    run(project, "git restore .")
    assert told(project, "Stop") == ""
    use(project, "Edit")
    for command in commands:
        run(project, command)
    assert (f"`{commands[-1]}` threw away" in told(project, "Stop")) == reminded
