"""A team around a bare remote, with the steps of a pull request."""

import re
import shutil

import pytest

from gitmem.core.saving import Draft, save
from gitmem.features.review import syncing
from gitmem.memories import current
from support import Project, workspace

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
        return syncing.sync(workspace(self.memories), ids, **options)

    def show(self, id):
        return self.memories.show(id)[0]

    def read(self, name="AGENTS.md"):
        return (self.root / name).read_bytes().decode()

    def listed(self, name="AGENTS.md"):
        return set(re.findall(r"^- \[([0-9a-f]{16})\] ", self.read(name), re.MULTILINE))

    def retype(self, old, new, name="AGENTS.md"):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def line(self, id):
        return re.search(rf"^- \[{id}\] .*\n", self.read(), re.MULTILINE)[0]

    def delete_line(self, id):
        self.retype(self.line(id), "")

    def add_line(self, line):
        self.retype("\n\n<!-- gitmem:end", f"\n{line}\n\n<!-- gitmem:end")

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
    template = templates / str(with_lines := "approved" in request.fixturenames)
    if not template.exists():
        Project.create(template / "remote.git", "--bare")
        author = Team(template).clone("Author")
        author.write(CODE)
        author.land()
        if with_lines:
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
    """The ids of two memories whose lines are on main: one linked to TIMEOUT, and one with no link."""
    return tuple(re.search(rf"\[(\w+)\] {word}", author.read())[1] for word in ("TIMEOUT", "Deploys"))
