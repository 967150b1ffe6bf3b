"""A `git update-ref` that stays for the next save. Starting git takes longer than moving the ref."""

import os
from contextlib import suppress
from subprocess import CompletedProcess

from gitmem.git.process import DURABLE, NO_HOOKS, Git

_PATIENCE = ("-c", "core.filesRefLockTimeout=3000", "-c", "reftable.lockTimeout=3000")


class RefMover:
    def __init__(self, git: Git, config_stamp: object) -> None:
        self._config_stamp = config_stamp
        self._is_idle = True  # An interrupted move leaves an answer that the next would take for its own.
        # Detached, so that killing us cannot leave the ref locked.
        self._process = git.start(
            *DURABLE, *NO_HOOKS, *_PATIENCE, "update-ref", "--stdin", "-z", detached=True
        )

    def is_usable(self, config_stamp: object) -> bool:
        """Git reads its settings once, and they say how refs are stored."""
        return self._is_idle and self._process.poll() is None and config_stamp == self._config_stamp

    def move(self, ref: str, new: str | None, old: str | None) -> CompletedProcess[bytes]:
        """Git ends at its first failure."""
        process, absent = self._process, "0" * len(new or old or "")
        assert process.stdin and process.stdout
        request = f"start\0update {ref}\0{new or absent}\0{old or absent}\0commit\0"
        self._is_idle = False
        with suppress(OSError):
            os.write(process.stdin.fileno(), os.fsencode(request))
            if [process.stdout.readline(), process.stdout.readline()] == [b"start: ok\n", b"commit: ok\n"]:
                self._is_idle = True
                return CompletedProcess(["update-ref"], 0, b"", b"")
        output = process.communicate()
        return CompletedProcess(["update-ref"], process.returncode or 1, *output)

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()
