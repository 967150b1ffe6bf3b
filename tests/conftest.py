"""Every test works in real repositories, shielded from the developer's own home and git config."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_KEPT = ("GIT_SSL_CAINFO", "GITMEM_REQUIRE_BROWSER")
# The real model is downloaded once, into the developer's own cache.
_MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if (
            name.startswith(("GIT_", "GITMEM_", "XDG_", "CLAUDE", "CODEX", "GEMINI_", "COPILOT_"))
            and name not in _KEPT
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GITMEM_DEBUG", "1")
    monkeypatch.setenv("HF_HOME", _MODEL_CACHE)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (home / ".gitconfig").write_text(
        "[user]\nname = Author\nemail = author@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.chdir(home)
    yield home
    Project.close_all()


@pytest.fixture
def project(tmp_path):
    """A repository with one commit, which holds `config.py`."""
    project = Project.create(tmp_path / "project")
    project.commit({"config.py": "TIMEOUT = 30\nRETRIES = 3\n"})
    return project


@pytest.fixture
def memories(project):
    return project.open()
