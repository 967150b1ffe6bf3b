"""The shell text that calls gitmem. It runs in plain `sh`, which Git for Windows ships too."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from gitmem.util.programs import find_program
from gitmem_hooks import GIT_HOOKS, REFUSED

SIGNATURE = "# Written by `git mem init`; `git mem uninstall` removes it."
KEPT_FOLDER = "hooks.before-gitmem"
LATER_FOLDER = "hooks.added-later"
UNLESS_OFF = '[ -n "${GITMEM_OFF-}" ] ||'

# The dot keeps the final newlines, which command substitution would strip.
_SAVE_INPUT = "gitmem_input=$(cat; echo .)"
_REPLAY_INPUT = 'printf %s "${gitmem_input%.}" | '
# A tool that renames our script, and calls it from its own, can close a circle.
_END_CIRCLE = (
    'gitmem_call="{name} $PWD $*"; [ "$gitmem_call" != "${{GITMEM_HOOK_CALL-}}" ] || exit 0; '
    'export GITMEM_HOOK_CALL="$gitmem_call"'
)
# Git LFS installs its hooks only where there is none. Where ours is in its way, ours does its part.
_LFS_HOOKS = ("pre-push", "post-checkout", "post-merge", "post-commit")
# LFS sets the first in each repository that it works in. `git lfs uninstall` removes the second.
LFS_SETTINGS = ("lfs.repositoryformatversion", "filter.lfs.clean")
_USES_LFS = " && ".join(f"git config {key} >/dev/null" for key in LFS_SETTINGS)
# `git lfs install` refuses to touch our script, and prints it.
_LFS_COMMENT = "# Git LFS: there is nothing to merge. Where its hook would be, this script runs `git lfs`."
# How each of our lines starts.
_OUR_LINES = (
    *("#!/bin/sh", SIGNATURE, _LFS_COMMENT, "gitmem=", "gitmem_"),
    *("theirs=", '[ ! -x "$theirs" ]', 'if [ ! -e "$theirs" ]'),
)

_LEFTHOOK = """\
{signature}
# lefthook's hook scripts source this file. gitmem runs as they exit, if they succeeded.
gitmem_hook=${{0##*/}} gitmem_1=${{1-}} gitmem_2=${{2-}} gitmem_3=${{3-}} gitmem_input=
gitmem_after() {{
  gitmem_status=$?
  case $gitmem_status,$gitmem_hook in 0,* | *,post-*) ;; *) exit $gitmem_status ;; esac
  {find}
  [ -z "$gitmem" ] || {replay}"$gitmem" hook git "$gitmem_hook" "$gitmem_1" "$gitmem_2" "$gitmem_3"
  [ $? != {refused} ] || exit 1
  exit $gitmem_status
}}
case $gitmem_hook in {hooks}) trap gitmem_after EXIT ;; esac
if [ "$gitmem_hook" = pre-push ]; then
  {save}
  gitmem_file=$(mktemp) && printf %s "${{gitmem_input%.}}" >"$gitmem_file" && exec <"$gitmem_file"
  rm -f "$gitmem_file"
fi
"""


def executable() -> str:
    """Where this installation's `git-mem` is, for programs whose PATH lacks it."""
    found = find_program("git-mem", [os.path.dirname(sys.executable), sysconfig.get_path("scripts")])
    return Path(found or find_program("git-mem") or "git-mem").as_posix()


def call(name: str, feed: str = "") -> str:
    """One line that runs gitmem if it is there. Only a deliberate refusal fails, never a broken install."""
    run = f'[ -z "$gitmem" ] || {feed}"$gitmem" hook git {name} "$@"'
    return f"{_find()}; {run}; [ $? != {REFUSED} ] || exit 1"


def wrapper(name: str) -> str:
    """A hook that first runs the one whose place it took."""
    # Not relative to this script, which another tool may move.
    return _chain(name, f'theirs="$(git rev-parse --git-common-dir)/{KEPT_FOLDER}/{name}"')


def forwarder(name: str) -> str:
    """A hook that first runs its namesake in the folder that git would use without gitmem."""
    # Looked up on each run, so that a later change to the user's core.hooksPath holds.
    return _chain(
        name,
        "theirs=$(git config --type=path --get-all core.hooksPath | grep -v '/gitmem/hooks$' | tail -n 1)\n"
        f'theirs="${{theirs:-$(git rev-parse --git-common-dir)/hooks}}/{name}"',
        later=f"${{0%/*}}/../{LATER_FOLDER}/{name}",
    )


def after_framework() -> str:
    """A line for pre-commit's pre-push script, which runs our `.legacy` one too early. It runs itself first."""
    checks = f'{_REPLAY_INPUT}GITMEM_OFF=1 "$0" "$@" || exit'
    return f"{UNLESS_OFF} {{ {_SAVE_INPUT}; {checks}; {call('pre-push', _REPLAY_INPUT)}; exit 0; }}\n"


def additions(script: str) -> str:
    """What people and other tools wrote into one of our scripts."""
    return "".join(line for line in script.splitlines(keepends=True) if not line.startswith(_OUR_LINES))


def is_from_lfs(script: str) -> bool:
    lines = script.splitlines()
    return len(lines) == 3 and lines[-1].startswith("git lfs ")


def lefthook_rc() -> str:
    return _LEFTHOOK.format(
        signature=SIGNATURE,
        find=_find(),
        save=_SAVE_INPUT,
        replay=_REPLAY_INPUT,
        refused=REFUSED,
        hooks=" | ".join(GIT_HOOKS),
    )


def _find() -> str:
    return f'gitmem={shlex.quote(executable())}; [ -x "$gitmem" ] || gitmem=$(command -v git-mem)'


def _chain(name: str, locate: str, later: str | None = None) -> str:
    """`locate` sets `theirs`, the user's hook. `later` is a second hook to run, if it exists."""
    feed = _REPLAY_INPUT if name == "pre-push" else ""
    head = ["#!/bin/sh", SIGNATURE]
    others = [locate, f'[ ! -x "$theirs" ] || {feed}"$theirs" "$@" || exit']
    if name in _LFS_HOOKS:
        head.append(_LFS_COMMENT)
        others.append(f'if [ ! -e "$theirs" ] && {_USES_LFS}; then {feed}git lfs {name} "$@" || exit; fi')
    if name not in GIT_HOOKS:
        return "\n".join([*head, *others, ""])
    head.append(_END_CIRCLE.format(name=name))
    if feed:
        head.append(_SAVE_INPUT)
    if later:
        others.append(
            f'gitmem_later="{later}"; [ ! -x "$gitmem_later" ] || {feed}"$gitmem_later" "$@" || exit'
        )
    if name.startswith("pre-"):
        # Theirs go first: a push that they refuse must publish no memories.
        return "\n".join([*head, *others, call(name, feed), ""])
    # The work is done whatever theirs say, so ours runs anyway. It leaves stdin to them.
    return "\n".join([*head, call(name, ": | "), *others, ""])
