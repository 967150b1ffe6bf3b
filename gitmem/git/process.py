"""Runs git."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from gitmem.util.errors import GitError
from gitmem.util.programs import end_with_children, ending_within, find_program

# By default git syncs neither loose objects nor refs.
DURABLE = ("-c", "core.fsync=loose-object,reference")
# The user's reference-transaction hook has no business with our refs, and may be slow.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_LOCK_PATIENCE = ("-c", "core.filesRefLockTimeout=3000", "-c", "reftable.lockTimeout=3000")

# Inside a hook these point at the calling repository, whichever one we mean.
_LOCATION_VARIABLES = frozenset(
    {
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_COMMON_DIR",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_NAMESPACE",
        "GIT_PREFIX",
        "GIT_CONFIG",
    }
)

_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}

# We parse what these commands print, and the user's settings would change it.
_PLAIN = {
    "log": (
        *("log.showSignature=false", "log.follow=false", "log.showRoot=true"),
        *("color.diff=false", "i18n.logOutputEncoding=UTF-8"),
    ),
    "grep": ("color.grep=false", "submodule.recurse=false"),
    # Refreshing the index takes a lock, which would make a git command that runs beside us fail.
    "diff": ("diff.autoRefreshIndex=false",),
}


class Git:
    """Git commands run in one directory, with `location` as the only variables that say where."""

    def __init__(self, directory: Path, location: Mapping[str, str] | None = None) -> None:
        self.directory = directory
        self.location = dict(location or {})

    @classmethod
    def as_called(cls) -> "Git":
        """Git as the user's shell or the calling git sees it."""
        return cls(Path.cwd(), {k: v for k, v in os.environ.items() if k in _LOCATION_VARIABLES})

    def start(
        self,
        *args: str,
        env: Mapping[str, str] | None = None,
        detached: bool = False,
        stderr: int = subprocess.PIPE,
    ) -> "subprocess.Popen[bytes]":
        """A `detached` process outlives a kill of ours, and has no terminal."""
        inherited = {k: v for k, v in os.environ.items() if k not in _LOCATION_VARIABLES}
        ours = {"LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
        plain = [word for setting in _PLAIN.get(_command(args), ()) for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                [_git_program(os.environ.get("PATH")), *plain, *args],
                cwd=self.directory,
                env={**inherited, **ours, **self.location, **(env or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=detached,
            )
        except OSError as error:
            raise GitError(
                f"Could not run git in {self.directory}: {error.strerror}.",
                hint="gitmem needs git 2.39 or later on PATH, and that folder to exist.",
            ) from error

    def call(
        self,
        *args: str,
        input: bytes = b"",
        env: Mapping[str, str] | None = None,
        seconds: float | None = None,
    ) -> "subprocess.CompletedProcess[bytes]":
        """Run to the end, whatever the exit code. With `seconds`, as `limited` does."""
        running = (
            self.start(*args, env=env) if seconds is None else self.limited(*args, seconds=seconds, env=env)
        )
        with running as process:
            stdout, stderr = process.communicate(input)
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    @contextmanager
    def limited(
        self, *args: str, seconds: float, env: Mapping[str, str] | None = None, stderr: int = subprocess.PIPE
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """A git that can ask nothing, and ends with the block. Raises TimeoutError after `seconds`."""
        process = self.start(*args, env={**_NO_PROMPTS, **(env or {})}, detached=True, stderr=stderr)
        with process, ending_within(seconds, lambda: _end(process)):
            yield process

    def lines(self, *args: str, seconds: float) -> Iterator[bytes]:
        """Output that may be endless, line by line. Raises TimeoutError after `seconds`."""
        with self.limited(*args, seconds=seconds, stderr=subprocess.DEVNULL) as process:
            assert process.stdout
            yield from process.stdout
            process.wait()
        if process.returncode:
            raise failure(subprocess.CompletedProcess(args, process.returncode, b"", b""))

    def run(self, *args: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self.call(*args, input=input, env=env)
        if done.returncode:
            raise failure(done)
        return done.stdout

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).rstrip("\n")

    def maybe(self, *args: str) -> str | None:
        """The output, or None when git says no."""
        done = self.call(*args)
        return None if done.returncode else os.fsdecode(done.stdout).rstrip("\n")

    def fields(self, *args: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> list[str]:
        """The output of a command run with `-z`."""
        return os.fsdecode(self.run(*args, input=input, env=env)).split("\0")[:-1]


class RefMover:
    """A `git update-ref` that stays for the next save. Starting git takes longer than moving the ref."""

    def __init__(self, git: Git, config_stamp: object) -> None:
        self._config_stamp = config_stamp
        self._is_idle = True  # An interrupted move leaves an answer that the next would take for its own.
        # Detached, so that killing us cannot leave the ref locked.
        self._process = git.start(
            *DURABLE, *NO_HOOKS, *_LOCK_PATIENCE, "update-ref", "--stdin", "-z", detached=True
        )

    def is_usable(self, config_stamp: object) -> bool:
        """Git reads its settings once, and they say how refs are stored."""
        return self._is_idle and self._process.poll() is None and config_stamp == self._config_stamp

    def move(self, ref: str, new: str | None, old: str | None) -> "subprocess.CompletedProcess[bytes]":
        """Git ends at its first failure."""
        process, absent = self._process, "0" * len(new or old or "")
        assert process.stdin and process.stdout
        request = f"start\0update {ref}\0{new or absent}\0{old or absent}\0commit\0"
        self._is_idle = False
        with suppress(OSError):
            os.write(process.stdin.fileno(), os.fsencode(request))
            if [process.stdout.readline(), process.stdout.readline()] == [b"start: ok\n", b"commit: ok\n"]:
                self._is_idle = True
                return subprocess.CompletedProcess(["update-ref"], 0, b"", b"")
        output = process.communicate()
        return subprocess.CompletedProcess(["update-ref"], process.returncode or 1, *output)

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()


@cache
def _git_program(path: str | None) -> str:
    """`path` only keys the cache."""
    found = find_program("git")
    if found is None:
        raise FileNotFoundError(0, "it is not on the PATH")
    return found


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End a detached git with its helpers, such as ssh. It removes its lock files as it goes."""
    import signal

    if process.returncode is None:
        with suppress(OSError):
            if sys.platform == "win32":
                end_with_children(process.pid)
            else:
                os.killpg(process.pid, signal.SIGTERM)


def _command(args: Sequence[str]) -> str:
    return next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")


def failure(done: "subprocess.CompletedProcess[bytes]") -> GitError:
    said = " ".join(done.stderr.decode(errors="replace").split()) or f"exit code {done.returncode}"
    return GitError(
        f"git {_command(done.args)} failed: {said}",
        hint="Check that the disk has room and the git directory is writable; `git mem doctor` looks further.",
    )
