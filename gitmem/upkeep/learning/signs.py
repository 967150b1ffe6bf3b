"""What the words of a turn or a command give away. The hooks and `learn` share these rules. Pure, and light."""

import re

# Heads each prompt to a model. A client that is asked files it among this repository's sessions.
SENT_BY_GITMEM = "(gitmem sends this. No user typed it.)"

_CLIENTS_BLOCK = (
    r"(?s)<((?:system|ide|hook|session|environment|local-command|bash|task|skill|subagent|teammate|turn|user)"
    r"[-_][\w-]+|command-(?:name|message))(?: [^<>]*)?>.*?(?:</\1>|\Z)|</?command-args>"
    r"|\A# Context from my IDE setup:.*?## My request for Codex:|--- Content from referenced files ---.*"
)
_CLIENTS_TURN = (
    *(
        "[Request interrupted",
        "Implement the following plan:",
        "This session is being continued",
        "Caveat: The",
    ),
    *("# AGENTS.md instructions", "Stop hook feedback", "gitmem: ", "System: Please continue"),
    *("The user wants to clarify these questions.", "Tool loaded."),
)

# Steps that prepare a command: `cd web &&`, `CI=1`, `timeout 60`, `uv run`.
PREPARATION = (
    r"^(?:\s*(?:(?:cd|export|source|\.) [^;&\n]*(?:&&|;|\n)|\w+=\S*|env\b|time\b|timeout \w+|uv run\b))*"
)
# What these print is content, even if it reads like an error, and finding nothing is no failure.
LOOKUP = (
    r"(?i)(?:cat|head|tail|less|sed|awk|nl|grep|egrep|rg|ag|find|fd|ls|wc|diff|which|test|type|echo|get-content"
    r"|select-string|git (?:diff|show|log|grep|blame|status|mem)|git-mem)(?:\s|$)"
)
_CHECKS_CODE = (
    r"(?<![\w/.-])(?:\S*/)?(?:(?:py|unit|vi|c|next|run_?)?tests?|jest|mocha|rspec|phpunit|tox|nox|(?:es|py|golangci-)?lint"
    r"|ruff|mypy|pyright|tsc|typecheck|clippy|vet|fmt|(?:cargo|go) (?:build|check))\b"
)
_BLAMES_THE_SETUP = (
    r"(?i)connection ?refused|ECONNREFUSED|could not connect|command not found|permission denied|already in use"
    r"|environment variable|is not set|not installed|out of memory|certificate|ImproperlyConfigured|is locked"
)


def typed(turn: str) -> str:
    """What the user typed, without what a client, a hook or gitmem wrote in their name."""
    own = re.sub(_CLIENTS_BLOCK, "", turn).strip()
    return "" if own.startswith(_CLIENTS_TURN) or SENT_BY_GITMEM in own else own


def gist(command: str) -> str:
    """The program and what it runs on. `pytest -x tests/a.py::one | tail` is still `pytest tests/a.py`."""
    words = re.split(r"[|;&>\n]", re.sub(PREPARATION, "", command).strip())[0].split()
    named = [word.partition("::")[0] for word in words if not word.startswith("-") and not word.isdigit()]
    return " ".join(named[:2])


def is_everyday_failure(command: str, output: str) -> bool:
    """A test or a linter that is red is doing its job, unless it is the machine's setup that it complains of."""
    command = re.sub(PREPARATION, "", command).strip()
    is_check = re.search(_CHECKS_CODE, command[:300]) and not re.search(_BLAMES_THE_SETUP, output)
    return bool(is_check or re.match(LOOKUP, command))
