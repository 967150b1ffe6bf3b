"""A repository's places, refs and settings.

A server asks for these on every call, so each answer is kept until the files behind it change.
"""

import os
import re
import subprocess
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gitmem.git.process import Git, RefMover, failure
from gitmem.git.settings import Config
from gitmem.util import limits
from gitmem.util.errors import GitError, GitmemError, NoRepositoryError
from gitmem.util.files import file_stamp as file_stamp

T = TypeVar("T")
OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_ABANDONED_LOCK_SECONDS = 5
_READ_PACKED_REFS_BYTES = 2**21  # Past this, starting git is quicker.


class Head(NamedTuple):
    branch: str | None
    commit: str | None


def git_directories(root: Path) -> tuple[Path, Path]:
    """A checkout's own and its common one, without starting git, which is slow and refuses some checkouts."""
    own = root / ".git"
    if not own.is_file():
        return own, own
    # In a linked worktree or a submodule, `.git` is a file that names the directory.
    own = root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    pointer = own / "commondir"
    return own, own / os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else own


def _content(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace").strip()
    except OSError:
        return ""


def _refuse_jj_workspace(start: Path) -> None:
    """Git would find no repository there, or judge the code of the one around it."""
    for folder in (start, *start.parents):
        if os.path.exists(folder / ".git"):
            return
        if os.path.exists(folder / ".jj/repo"):
            raise NoRepositoryError(
                f"{folder} is a jj workspace that git knows nothing of, so its code cannot be checked.",
                hint="Use the workspace that has `.git`, or make a checkout with `git worktree add`.",
            )


class Repository:
    def __init__(self, git_dir: Path, common_dir: Path | None = None, root: Path | None = None) -> None:
        self.git_dir = git_dir
        self.common_dir = common_dir or git_dir
        self.root = root  # None when bare
        location = {"GIT_DIR": str(git_dir)} | ({"GIT_WORK_TREE": str(root)} if root else {})
        self.git = Git(root or git_dir, location)
        self._config: Config | None = None
        self.last_written: dict[str, bytes] = {}  # by id; the next save builds on these
        self._answers: dict[str, tuple[object, Any]] = {}
        self._reader: subprocess.Popen[bytes] | None = None
        self._mover: RefMover | None = None

    @classmethod
    def discover(cls, start: Path | None = None) -> "Repository":
        """The repository around `start`; without it, the one that git itself would use now."""
        if start is not None and not start.is_dir():
            raise NoRepositoryError(
                f"{start} is not a folder.", hint="Name a folder inside a git repository."
            )
        git = Git(start) if start else Git.as_called()
        if not git.location:
            _refuse_jj_workspace(git.directory)
        # In a bare repository --show-toplevel fails, after the rest was printed.
        done = git.call(
            "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-toplevel"
        )
        places = [Path(line) for line in os.fsdecode(done.stdout).split("\n") if line]
        if len(places) < 2:
            from gitmem.util.damaged_files import set_aside_hook_config

            if set_aside_hook_config(os.fsdecode(done.stderr), git.directory.resolve()):
                return cls.discover(start)
            if b"not a git repository" not in done.stderr:
                raise failure(done)
            raise NoRepositoryError(
                f"{git.directory} is not inside a git repository.",
                hint="Change to a repository, or make one with `git init`.",
            )
        repository = cls(*places)
        if git.location.get("GIT_INDEX_FILE"):
            repository.git.location["GIT_INDEX_FILE"] = os.path.abspath(git.location["GIT_INDEX_FILE"])
        return repository

    @classmethod
    def create_bare(cls, git_dir: Path) -> "Repository":
        """Open the bare repository at `git_dir`, made if need be. Two callers may race."""
        if not (git_dir / "HEAD").exists():
            import tempfile

            git_dir.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=git_dir.parent) as scratch:
                Git(Path(scratch)).run("init", "--quiet", "--bare", "--template=", "new")
                try:
                    os.rename(Path(scratch, "new"), git_dir)
                except OSError:
                    if not (git_dir / "HEAD").exists():
                        raise
        return cls(git_dir)

    @property
    def index_file(self) -> Path:
        return Path(self.git.location.get("GIT_INDEX_FILE") or self.git_dir / "index")

    @cached_property
    def hash_name(self) -> str:
        return self.config().get("extensions.objectformat", ["sha1"])[-1]

    def config(self) -> dict[str, list[str]]:
        """Every value of every key. Git lowers the case of section and key names."""
        return self._current_config().values

    def identity(self) -> str:
        """`Name <email>`, as a commit would have it."""

        def read() -> str:
            ident = self.git.call("var", "GIT_AUTHOR_IDENT", env=self._current_config().env).stdout
            if not ident:
                raise GitmemError(
                    "Git does not know who you are, and every memory records its author.",
                    hint='Run `git config --global user.name "Your Name"`, and the same for user.email.',
                )
            return os.fsdecode(ident).rsplit(" ", 2)[0].encode(errors="replace").decode()

        return self._kept("identity", self._current_config(), read)

    def resolve(self, ref: str) -> str | None:
        """The object that a full ref name points at."""
        loose = _content(f"{self.common_dir}/{ref}")
        if OBJECT_ID.fullmatch(loose):
            return loose
        if loose.startswith("ref: "):
            return self.git.maybe("rev-parse", "--quiet", "--verify", ref)
        return self._kept(ref, self._refs_stamp(), lambda: self._resolve_packed(ref))

    def head(self) -> Head:
        stamp = (_content(f"{self.git_dir}/HEAD"), _content(f"{self.git_dir}/reftable/tables.list"))
        ref = stamp[0].removeprefix("ref: ")
        if stamp[1]:
            ask = self.git.maybe
            ref = self._kept(
                "HEAD", stamp, lambda: ask("symbolic-ref", "-q", "HEAD") or ask("rev-parse", "HEAD") or ""
            )
        if OBJECT_ID.fullmatch(ref):
            return Head(None, ref)
        return Head(ref.removeprefix("refs/heads/"), self.resolve(ref))

    def current_branch(self) -> str | None:
        """A rebase detaches HEAD, but what is learned meanwhile belongs to the branch, and must wait for it."""
        return self.head().branch or self.being_rebased()

    def being_rebased(self) -> str | None:
        for file in self.git_dir.glob("rebase-*/head-name"):
            return _content(str(file)).partition("refs/heads/")[2] or None
        return None

    def symbolic(self, ref: str) -> str | None:
        """The ref that a symbolic one points at."""
        tables = _content(f"{self.common_dir}/reftable/tables.list")
        if tables:
            return self._kept(f"symbolic {ref}", tables, lambda: self.git.maybe("symbolic-ref", "-q", ref))
        return _content(f"{self.common_dir}/{ref}").partition("ref: ")[2] or None

    def move_ref(self, ref: str, new: str | None, old: str | None) -> bool:
        """Durably move a ref of ours from `old`, or delete it. False if it is no longer there."""
        for _ in range(3):
            done = self._ref_mover().move(ref, new, old)
            if not done.returncode:
                return True
            if self.resolve(ref) != old:
                return False
            if not self.unlock_if_abandoned(ref):
                break
        raise failure(done)

    def unlock_if_abandoned(self, ref: str) -> bool:
        """Remove the lock that a killed git left on a ref of ours. False if there was no lock at all."""
        lock = self.common_dir / f"{ref}.lock"
        stamp = file_stamp(lock)
        if stamp and time.time() - stamp[2] / 1e9 > _ABANDONED_LOCK_SECONDS:
            lock.unlink(missing_ok=True)
        return stamp is not None

    def read_object(self, name: str, most_bytes: int = limits.HASHED_FILE_BYTES) -> bytes | None:
        """The content of an object, named by id or as `COMMIT:path`; None if it is not here.

        A larger one is cut, one byte past `most_bytes`.
        """
        if "\0" in name:
            return None
        if self._reader is None or self._reader.poll() is not None:
            self._reader = self.git.start("cat-file", "--batch", "-z", stderr=subprocess.DEVNULL)
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(os.fsencode(name) + b"\0")
        self._reader.stdin.flush()
        header = self._reader.stdout.readline()
        found = re.fullmatch(rb"[0-9a-f]{40,64} \w+ (\d+)\n", header)
        if found and int(found[1]) <= most_bytes:
            return self._reader.stdout.read(int(found[1]) + 1)[:-1]
        if found:
            reader, output, self._reader = self._reader, self._reader.stdout, None
            with reader:  # Git ends when its output is closed.
                return output.read(most_bytes + 1)
        if not header or "\n" in name:
            self.close()  # It died, or echoed the name over several lines.
        return None

    def has_object(self, id: str) -> bool:
        """Unlike `cat-file`, this never makes a partial clone fetch it."""
        return bool(self.git.maybe("rev-list", "--objects", "--no-walk", "--missing=allow-any", id))

    def require_object(self, name: str) -> bytes:
        content = self.last_written.get(name) or self.read_object(name)
        if content is None:
            raise GitError(f"The git object {name} is missing.", hint="Run `git mem doctor --fix`.")
        return content

    def close(self) -> None:
        if self._reader is not None:
            self._reader.communicate()
            self._reader = None
        if self._mover is not None:
            self._mover.close()

    def _ref_mover(self) -> RefMover:
        stamp = self._current_config()
        if self._mover and not self._mover.is_usable(stamp):
            self._mover.close()
            self._mover = None
        self._mover = self._mover or RefMover(self.git, stamp)
        return self._mover

    def _resolve_packed(self, ref: str) -> str | None:
        if ref.startswith("refs/") and ref.isascii() and not (self.common_dir / "reftable").exists():
            packed = f"{self.common_dir}/packed-refs"
            stamp = file_stamp(packed)
            if stamp is None or stamp[1] < _READ_PACKED_REFS_BYTES:
                before, found, _ = (_content(packed) + "\n").partition(f" {ref}\n")
                return before.rpartition("\n")[2] if found else None
        return self.git.maybe("rev-parse", "--quiet", "--verify", ref)

    def _kept(self, question: str, stamp: object, ask: Callable[[], T]) -> T:
        if question not in self._answers or self._answers[question][0] != stamp:
            self._answers[question] = (stamp, ask())
        answer: T = self._answers[question][1]
        return answer

    def _refs_stamp(self) -> object:
        return file_stamp(f"{self.common_dir}/packed-refs"), _content(
            f"{self.common_dir}/reftable/tables.list"
        )

    def _current_config(self) -> Config:
        if self._config is None or self._config.is_outdated():
            self._config = Config(self.git, self.git_dir, self.common_dir)
        return self._config
