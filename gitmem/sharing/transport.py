"""Talks to remotes. Without `prompts`, git asks for nothing and gives up after a while."""

import os
import re
import subprocess
from collections.abc import Mapping

from gitmem.git.process import DURABLE, NO_HOOKS
from gitmem.git.remotes import BRANCH
from gitmem.git.repository import Repository
from gitmem.store.ref import REF
from gitmem.util.errors import GitmemError
from gitmem.util.text import one_line

PATIENCE_SECONDS = 20
# FETCH_HEAD belongs to the user's `git pull`, which may be running.
_FETCH = (
    *DURABLE,
    *("fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-prune", "--no-recurse-submodules"),
    *("--no-auto-maintenance", "--no-write-commit-graph"),
)
# A push option such as merge_request.create is meant for the user's branches.
_PUSH = (
    *("-c", "push.pushOption=", "push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed"),
    "--recurse-submodules=no",
)
_CREDENTIALS = (
    r"could not read (Username|Password)|Authentication failed|Permission denied \(|unable to get password"
)
_RACE = r"stale info|cannot lock ref|failed to (update ref|lock)|incorrect old value|already exists"
_WANTS_SIGNATURE = r"(?i)\b(?:un)?signed\b(?!-off)|signature|\bGPG\b|unverified commit"
_LOCAL_TROUBLE = (
    r"No space left|Read-only file|insufficient permission|(unpack-objects|index-pack) failed|quota"
)


class RemoteError(GitmemError):
    code = "remote"


class RefusedError(RemoteError):
    """The remote was reached, and its rules forbid the push."""


def list_refs(repo: Repository, source: str, *patterns: str, prompts: bool = True) -> dict[str, str]:
    """The tip of each matching ref of a remote, which is given by name or URL."""
    done = _call(repo, source, "ls-remote", "--", source, *patterns, prompts=prompts)
    if done.returncode:
        raise _failure(source, done)
    return {ref: tip for tip, ref in map(str.split, os.fsdecode(done.stdout).splitlines())}


def find_ref(repo: Repository, source: str, *, prompts: bool = True) -> str | None:
    return memory_ref(list_refs(repo, source, BRANCH, REF, prompts=prompts))


def memory_ref(listed: Mapping[str, str]) -> str | None:
    """Where a remote keeps its memories. A team that has the branch has moved to it."""
    return next((ref for ref in (BRANCH, REF) if ref in listed), None)


def fetch(
    repo: Repository, source: str, ref: str, into: str, *options: str, prompts: bool = True
) -> str | None:
    """Copy the source's `ref` to `into` and return its tip; None if the source has no such ref."""
    for _ in range(3):
        arguments = (*_FETCH, *options, "--no-filter", "--refmap=", "--", source, f"+{ref}:{into}")
        done = _call(repo, source, *arguments, prompts=prompts)
        if not done.returncode:
            return repo.resolve(into)
        if b"couldn't find remote ref" in done.stderr:
            return None
        if b"cannot lock ref" not in done.stderr:  # An editor's own fetch may have got there first.
            break
        repo.unlock_if_abandoned(into)
    raise _failure(source, done)


def complete(repo: Repository, source: str, tip: str, known: str | None, *, prompts: bool = True) -> None:
    """Fetch what a partial clone left out of `tip`, at once: git would ask for each event by itself."""
    if not any(key.endswith((".promisor", ".partialclone")) for key in repo.config()):
        return
    walk = ("rev-list", "--objects", "--quiet", "--missing=print", tip, *([f"^{known}"] if known else []))
    asked = b""
    while missing := repo.git.run(*walk).replace(b"?", b""):
        options = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--filter=blob:none", "--stdin")
        done = _call(repo, source, *options, "--", source, input=missing, prompts=prompts)
        if done.returncode or missing == asked:
            raise _failure(source, done)
        asked = missing


def push(
    repo: Repository, name: str, url: str | None, ref: str, tip: str, seen: str | None, *, prompts: bool
) -> bool:
    """Move the remote's `ref` from `seen` to `tip`. False if someone else moved it first.

    With `url`, that is the only place pushed to, whatever the remote's push URLs are.
    """
    # Through the environment, since a URL may hold a password. As a pushurl, which pushInsteadOf leaves alone.
    alias = [f"--config-env=remote.gitmem-push.{key}=GITMEM_URL" for key in ("url", "pushurl") if url]
    arguments = (
        f"--force-with-lease={ref}:{seen or ''}",
        "--",
        "gitmem-push" if url else name,
        f"{tip}:{ref}",
    )
    done = _call(repo, name, *alias, *_PUSH, *arguments, prompts=prompts, env={"GITMEM_URL": url or ""})
    if not done.returncode:
        return True
    rejected = re.search(r"^!\t.*\t(.*)", done.stdout.decode(errors="replace"), re.MULTILINE)
    if not rejected:
        raise _failure(name, done)
    if re.search(_RACE, rejected[1]):
        return False
    said = f"{one_line(rejected[1], 100)} {_said(done)}".rstrip()
    raise RefusedError(f"{name} refused {ref}: {said}", hint=_refusal_hint(ref, said))


def _refusal_hint(ref: str, said: str) -> str:
    if re.search(_WANTS_SIGNATURE, said):
        return (
            "It wants signed commits. Set commit.gpgSign and user.signingKey, so that `git commit` signs, "
            "then run `git mem push`, which lets the signer ask for its passphrase."
        )
    if ref == REF:
        return "If the host allows only branches, run `git mem init --as-branch`."
    return "Allow pushes to that branch, and forced ones for a purge."


def _call(
    repo: Repository,
    source: str,
    *args: str,
    prompts: bool,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> "subprocess.CompletedProcess[bytes]":
    try:
        seconds = None if prompts else PATIENCE_SECONDS
        return repo.git.call(*NO_HOOKS, *args, input=input, env=env, seconds=seconds)
    except TimeoutError:
        raise RemoteError(
            f"{without_credentials(source)} did not answer within {PATIENCE_SECONDS} seconds.",
            hint="Check the network.",
        ) from None


def _failure(source: str, done: "subprocess.CompletedProcess[bytes]") -> RemoteError:
    source, said = without_credentials(source), _said(done)
    if re.search(_CREDENTIALS, said):
        return RemoteError(
            f"{source} wants credentials: {said}",
            hint="A credential helper or an SSH agent lets git give them without asking.",
        )
    if re.search(_LOCAL_TROUBLE, said):
        return RemoteError(
            f"Git could not write: {said}",
            hint="Check that the disk has room and the git directory is writable.",
        )
    return RemoteError(
        f"Could not reach {source}: {said}", hint="Check the network, its URL and your access."
    )


def _said(done: "subprocess.CompletedProcess[bytes]") -> str:
    """The first things that git or the host said. The rest is general advice."""
    lines = done.stderr.decode(errors="replace").partition("\n\n")[0].splitlines()
    kept = (line for line in lines if not line.startswith(("hint:", "error: failed to push")))
    return one_line(without_credentials(" ".join(line.removeprefix("fatal: ") for line in kept)), 300)


def without_credentials(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)
