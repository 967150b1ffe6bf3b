"""The man page and the completion scripts, and where each is found without any configuration."""

import os
import shlex
import sys
from pathlib import Path

from gitmem.setup import clients, connection
from gitmem.setup.ledger import Wanted
from gitmem.util.errors import InputError

OWNER = "shell"

# Each asks the program, so none goes out of date. No answer means a file name.
SCRIPTS = {
    "bash": """\
# gitmem: git's own completion calls this function for `git mem`.
_git_mem() {
    local start=0 word
    while ((start < COMP_CWORD)) && [[ ${COMP_WORDS[start]} != *mem ]]; do start=$((start + 1)); done
    COMPREPLY=()
    for word in $(git-mem completion bash -- "${COMP_WORDS[@]:start+1:COMP_CWORD-start}" 2>/dev/null); do
        COMPREPLY+=("$word ")
    done
}
complete -o default -o nospace -F _git_mem git-mem
""",
    "zsh": """\
# gitmem: zsh's completion for git calls _git-mem, and the one that comes with git calls _git_mem.
_git-mem() {
    local -a found=(${(f)"$(git-mem completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (($#found)); then compadd -a found; else _files; fi
}
_git_mem() {
    local found=$(git-mem completion zsh -- "${words[@]:$((__git_cmd_idx + 1)):$((cword - __git_cmd_idx))}")
    __gitcomp_nl "$found"
}
if (($+functions[compdef])); then compdef _git-mem git-mem; fi
""",
    "fish": """\
# gitmem: fish's completion for git uses this for `git mem`.
function __git_mem_complete
    set -l current (commandline -ct)
    set -l found (git-mem completion fish -- (commandline -opc)[2..-1] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c git-mem -f -a '(__git_mem_complete)'
""",
}
_PLACES = {
    "bash": "{share}/bash-completion/completions/git-mem",
    "zsh": "{share}/zsh/git-mem.zsh",
    "fish": "{config}/fish/completions/git-mem.fish",
}


def completion_script(name: str) -> str:
    if name.lower() not in SCRIPTS:
        raise InputError(f"There is no completion for {name!r}.", hint=f"Use {', '.join(SCRIPTS)}.")
    return SCRIPTS[name.lower()]


def wanted(man_page: str) -> list[Wanted]:
    found = []
    if sys.platform != "win32":
        found.append(Wanted(_man_folder() / "man1/git-mem.1", OWNER, "man page", text=man_page))
    if (name := _login_shell()) in SCRIPTS:
        found.append(Wanted(clients.locate(_PLACES[name]), OWNER, f"{name} completion", text=SCRIPTS[name]))
    return found


def next_steps() -> list[str]:
    """zsh has no folder of the user's that it searches, and their .zshrc is theirs to edit."""
    if _login_shell() != "zsh":
        return []
    script = shlex.quote(str(clients.locate(_PLACES["zsh"])))
    return [f"For completion, add this to ~/.zshrc: [ -f {script} ] && source {script}"]


def _login_shell() -> str:
    return Path(os.environ.get("SHELL", "")).stem


def _man_folder() -> Path:
    """man searches ../share/man from each folder on the PATH."""
    beside = Path(connection.program()).parent.parent
    usable = beside.is_absolute() and beside != Path.home() and os.access(beside, os.W_OK)
    return (beside if usable else Path.home() / ".local") / "share/man"
