"""A bare remote, and the clones of the people who share it."""

import subprocess
from functools import cached_property

from gitmem.core.saving import Draft, save
from gitmem.memories import current
from gitmem.sharing import moving, purging, transfer
from gitmem.sharing.init import init, plan_init
from gitmem.sharing.summary import summarize
from gitmem_hooks import installer
from support import Project, workspace

REF = "refs/gitmem/memory"
TRACKING = "refs/gitmem-remotes/origin/memory"


class Clone(Project):
    @cached_property
    def memories(self):
        return self.open()

    def init(self, *args, hooks=False, **options):
        if hooks:
            installer.install(self.root)
        with current(self.memories, intake=False) as ws:
            return init(ws, plan_init(ws, *args, **options))

    def plan(self, *args, **options):
        with current(self.memories, intake=False) as ws:
            return plan_init(ws, *args, **options)

    def save(self, text, scope=None):
        """Skips the search for related memories, which would load the model."""
        return self.save_all([text], scope)[0]

    def save_all(self, texts, scope=None):
        with current(self.memories, allow_secret=True) as ws:
            return [outcome.view.memory.id for outcome in save(ws, [*map(Draft, texts)], scope)]

    def texts(self):
        return sorted(memory.text for memory in self.memories.list())

    def push(self, *args, **options):
        return transfer.push(workspace(self.memories), *args, **options)

    def pull(self, *args, **options):
        with current(self.memories, intake=False) as ws:
            return transfer.pull(ws, *args, **options)

    def purge(self, *ids):
        return purging.purge(workspace(self.memories), ids)

    def move(self, ids, scope):
        with current(self.memories) as ws:
            return moving.move(ws, ids, scope)

    def summary(self):
        return summarize(workspace(self.memories))

    def tip(self, ref=REF):
        return self.git("for-each-ref", "--format=%(objectname)", ref) or None

    def run(self, *args):
        """What a git command that must succeed says on stderr, where hooks speak."""
        done = subprocess.run(
            ["git", *args], cwd=self.root, capture_output=True, encoding="utf-8", timeout=60
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def reaches(self, text):
        """Whether any ref or reflog leads to an object that holds this text."""
        return self._holds(
            text, input=self.git("rev-list", "--all", "--reflog", "--objects", "--no-object-names")
        )

    def stores(self, text):
        """Whether the text is in any object at all, or in any plain file of the git directory."""
        files = (file for file in (self.root / ".git").rglob("*") if file.is_file())
        return self._holds(text, "--batch-all-objects") or any(
            text.encode() in file.read_bytes() for file in files
        )

    def tamper(self, *changes, parent=True, ref=REF):
        """Commit fast-import's file commands on the ref, as a careless or hostile teammate might."""
        base = self.tip(ref)
        script = f"commit {ref}\ncommitter Stranger <stranger@example.com> 0 +0000\ndata 6\nTamper\n"
        script += f"from {base}\n" if base and parent else ""
        self.git("fast-import", "--quiet", "--force", input=script + "".join(f"{c}\n" for c in changes))

    def hook(self, name, script):
        folder = self.root / ".git" if (self.root / ".git").exists() else self.root
        (folder / "hooks" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "hooks" / name).chmod(0o755)

    def _holds(self, text, *options, input=""):
        command = ["git", "cat-file", "--batch", *options]
        return text.encode() in subprocess.check_output(command, cwd=self.root, input=input.encode())


def file(path, content, mode="100644"):
    return f"M {mode} inline {path}\ndata {len(content.encode())}\n{content}"


class Team:
    def __init__(self, folder, *options):
        self.folder = folder
        self.remote = Clone.create(folder / "remote.git", "--bare", *options)
        self.url = self.remote.root.as_uri()
        self.remote.git("config", "uploadpack.allowFilter", "true")
        self.remote.git("config", "receive.fsckObjects", "true")
        self.remote.tamper(file("config.py", "TIMEOUT = 30\n"), ref="refs/heads/main")

    def clone(self, name, *options):
        self.remote.git(
            "clone", "-q", f"--config=user.name={name}", *options, self.url, str(self.folder / name)
        )
        return Clone(self.folder / name)

    def join(self, name, *options, **init):
        clone = self.clone(name, *options)
        clone.init(**init)
        return clone

    def fork(self):
        self.remote.git("clone", "-q", "--bare", self.url, str(self.folder / "fork.git"))
        return Clone(self.folder / "fork.git")
