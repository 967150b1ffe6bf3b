"""The Action, the project's own workflows, and those that the manual shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
# Stands in for a Python outside /opt/hostedtoolcache, and for the programs of a venv made with it.
NEEDS_ITS_LIBRARY = """\
#!/bin/sh
[ "$LD_LIBRARY_PATH" = "$RUNNER_TEMP/python/lib:/the/jobs/own" ] || exit 127
[ "$2" != venv ] || { mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/git-mem"; }
"""


def shown_in_the_manual():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    blocks = [
        block for page in pages for block in re.findall(r"(?s)```yaml\n(.*?)```", page.read_text("utf-8"))
    ]
    return [block for block in blocks if "runs-on:" in block]


def action_as_a_workflow():
    """actionlint does not look into the steps of an action."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    return yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}})


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_them(project):
    shown = [block.replace("uses: OWNER/gitmem@REF", "uses: ./") for block in shown_in_the_manual()]
    assert len(shown) >= 2
    own = [path.read_text() for path in (ROOT / ".github/workflows").iterdir()]
    workflows = enumerate([*shown, *own, action_as_a_workflow()])
    project.write({f".github/workflows/{number}.yml": text for number, text in workflows})
    shutil.copy(ROOT / "action.yml", project.root)
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs the path")
def test_each_step_of_the_action_tells_python_where_its_library_is(tmp_path):
    python, outputs = tmp_path / "python/bin/python", tmp_path / "outputs"
    python.parent.mkdir(parents=True)
    python.write_text(NEEDS_ITS_LIBRARY)
    python.chmod(0o755)
    (tmp_path / "gitmem-review").mkdir()
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": outputs, "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    job = os.environ | runner | {"LD_LIBRARY_PATH": "/the/jobs/own"}
    values = {"${{ steps.python.outputs.python-path }}": str(python)}
    steps = [step for step in ACTION["runs"]["steps"] if "gitmem/bin/" in step.get("run", "")]
    assert len(steps) == 3
    for step in steps:
        env = job | {name: values.get(value, "") for name, value in step["env"].items()}
        subprocess.run(["bash", "-ec", step["run"]], env=env, check=True)
        name, _, value = outputs.read_text().strip().partition("=")
        values["${{ steps.install.outputs." + name + " }}"] = value
