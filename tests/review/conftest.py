"""A team around a bare remote, with the steps of a pull request."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gitmem import catching_up
from gitmem.core.saving import Draft, save
from gitmem.memories import current
from gitmem.review.committing import before_commit
from gitmem.review.memory_file import id_of
from gitmem.review.waiting import waiting
from support import Project, workspace

ROOT = Path(__file__).parents[2]
CODE = {"config.py": "TIMEOUT = 30\nRETRIES = 3\n"}


class Clone(Project):
    def __init__(self, root):
        super().__init__(root)
        self.memories = self.open()

    def remember(self, text, *files, **fields):
        """Without the search for related memories, which would load the model."""
        with current(self.memories) as ws:
            return save(ws, [Draft(text, files, **fields)])[0].view.memory.id

    def sync(self, *ids, **options):
        return catching_up.sync(workspace(self.memories), ids, **options)

    def show(self, id):
        return self.memories.show(id)[0]

    def read(self, name="AGENTS.md"):
        return (self.root / name).read_bytes().decode()

    def pinned(self):
        return set(re.findall(r"^- \[([0-9a-f]{16})\] ", self.read(), re.MULTILINE))

    def retype(self, old, new, name="AGENTS.md"):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def files(self):
        """The path of each memory's file, by id."""
        found = (self.root / ".gitmem").glob("*.txt")
        return {id_of(file.name): f".gitmem/{file.name}" for file in found if file.name != "README.txt"}

    def change(self, id, old, new):
        self.retype(old, new, self.files()[id])

    def delete(self, id):
        self.write({self.files()[id]: None})

    def hook(self, **options):
        with current(self.memories) as ws:
            return before_commit(ws, **options)

    def commit_with_hook(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.hook()
        self.git("commit", "-q", "--allow-empty", "-m", "Work")
        return self.git("rev-parse", "HEAD")

    def join(self):
        """As after `init`, but without its hooks."""
        refspec = "+refs/gitmem/memory*:refs/gitmem-remotes/origin/memory*"
        self.git("config", "--add", "remote.origin.fetch", refspec)
        self.git("fetch", "-q")
        return self

    def share(self):
        self.git("fetch", "-q")
        self.memories.list(limit=1)
        if self.git("for-each-ref", "refs/gitmem/"):
            self.git("push", "-q", "origin", "refs/gitmem/memory")

    def branch(self, name="feature"):
        self.git("switch", "-q", "-c", name, "main")

    def land(self):
        """Commit on main, and push."""
        commit = self.commit()
        self.git("push", "-q", "origin", "main")
        return commit

    def merge(self, name="feature", how="squash"):
        self.commit()
        self.git("switch", "-q", "main")
        if how == "rebase":
            self.commit({"other.txt": name})
            self.git("cherry-pick", "--allow-empty", "--keep-redundant-commits", f"main..{name}")
        else:
            self.git("merge", "-q", "--no-commit", "--squash" if how == "squash" else "--no-ff", name)
        return self.land()

    def take_ref(self, other):
        """Take in another clone's events, as a pull does."""
        from gitmem.sharing.union import merge

        self.git("fetch", "-q", str(other.root), "+refs/gitmem/memory:refs/theirs")
        store = self.memories._workspace.scopes.writable("team")
        merge(store, self.git("rev-parse", "refs/theirs"))

    def events(self):
        self.memories.list(limit=1)
        return set(self.git("ls-tree", "-r", "--name-only", "refs/gitmem/memory").split())

    def state(self):
        return {
            m.id: (m.text, m.kind, m.state, m.approved, m.freshness) for m in self.memories.list(all=True)
        }

    def served(self):
        return {memory.id: memory.text for memory in self.memories.list() if not memory.withheld}

    def waiting(self):
        return {each.memory.id: each.state for each in waiting(workspace(self.memories))}

    def problems(self):
        return "\n".join(problem.message for problem in self.memories.status().section)


class Team:
    def __init__(self, folder):
        self.folder = folder
        self.remote = Project(folder / "remote.git")

    def clone(self, name, *options):
        return Clone(self.remote.clone(self.folder / name, *options, name=name).root)


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    """Copying a team is far cheaper than making one."""
    return tmp_path_factory.mktemp("teams")


@pytest.fixture
def author(team, templates, request):
    has_review = "approved" in request.fixturenames
    template = templates / str(has_review)
    if not template.exists():
        Project.create(template / "remote.git", "--bare")
        author = Team(template).clone("Author")
        author.write(CODE)
        author.land()
        if has_review:
            author.remember("TIMEOUT is 30 seconds", "config.py::TIMEOUT")
            author.remember("Deploys need the VPN")
            author.sync()
            author.land()
            author.state()
        author.git("remote", "set-url", "origin", "../remote.git")
        author.memories.close()
    shutil.copytree(template, team.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.sample"))
    return Clone(team.folder / "Author")


@pytest.fixture
def approved(author):
    """The ids of two memories whose files are on main: one linked to TIMEOUT, and one with no link."""
    names = " ".join(author.files().values())
    return tuple(re.search(rf"(\w{{16}})-{word}", names)[1] for word in ("timeout", "deploys"))


@pytest.fixture
def mate(team, author, approved):
    mate = team.clone("Teammate")
    mate.take_ref(author)
    return mate


@pytest.fixture
def run_action(tmp_path):
    def run(server, repository, api, head, **given):
        """The job's log and summary. The steps that install gitmem give way to this environment."""
        temp = tmp_path / head
        temp.mkdir()
        (temp / "gitmem").symlink_to(sys.prefix)
        env = {
            "RUNNER_TEMP": str(temp),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_SERVER_URL": server,
            "GITHUB_REPOSITORY": repository,
            "GITHUB_BASE_REF": "main",
            "GITHUB_API_URL": api,
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "no_proxy": "127.0.0.1",
        }
        given |= {
            "DEFAULT_BRANCH": "main",
            "HEAD_SHA": head,
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        }
        log = ""
        for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][2:]:
            variables = os.environ | env | {name: given[name] for name in step["env"]}
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(command, env=variables, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            log += done.stdout
        return log, (temp / "summary").read_text()

    return run
