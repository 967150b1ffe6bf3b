"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gitmem_hooks.agent_events import answer

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("bench/**/*.md")]
CLIENT = "def fetch(url, timeout={}):\n    return get(url, timeout=timeout)\n"
ID = re.compile(r"\b[0-9a-f]{8}\b")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


def run_python(project, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme_prints_what_it_says(project):
    project.commit({"client.py": CLIENT.format(30)})
    for block in blocks("README.md", "console"):
        for command, printed in re.findall(r"^\$ git (.*)\n((?:[^$].*\n)*)", block, re.M):
            if ID.search(command):
                command = ID.sub(project.open().list()[0].short_id, command)
            assert ID.sub("ID", project.git(*shlex.split(command))) == ID.sub("ID", printed.strip())
        project.write({"client.py": CLIENT.format(5)})

    (example,) = blocks("README.md", "python")
    assert "fresh fetch gives up after a timeout of 5 seconds" in run_python(project, example)


@pytest.mark.parametrize("line", ["git push origin main --force", "git push -f"])
def test_the_readmes_rule_stops_both_spellings_of_a_forced_push(project, line):
    saving = blocks("README.md", "text")[0].replace("\\\n", "").splitlines()[0]
    project.git(*shlex.split(saving.removeprefix("$ git")))
    event = {"hook_event_name": "PreToolUse", "session_id": "1", "tool_name": "Bash"}
    event |= {"cwd": str(project.root), "tool_input": {"command": line}}
    assert '"deny"' in answer(json.dumps(event).encode())


def test_the_python_example_runs(project):
    project.commit({"client.py": CLIENT.format(30)})
    assert run_python(project, *blocks("docs/api.md", "python")) == ""
    assert len(project.open().list()) == 3


def test_the_readme_is_short_and_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert readme.count("\n") < 150
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`(?!\])", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
