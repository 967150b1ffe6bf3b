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

_CLAUSE = r"(?:^|[.!?:;,(\n-] ?|\b(?:and|but|so|please|just|also) )"
_WE = r"(?<!do )(?<!can )(?<!are )(?<!did )\bwe(?:'re| are| were)? (?:(?:only|just|already|usually|also) )?"
_DO_NOT = r"(?:don'?t|do not)"
_CUES = (
    # It asks to remember.
    rf"\bremember\b|keep (?:\w+ )?in mind|{_DO_NOT} forget|for the record|\bfyi\b|\bnote(?: that|:)",
    r"(?:claude|agents|gemini)\.md|cursor ?rules?|\b(?:a|the|our|my|general) rule|principle|guideline",
    # It looks ahead.
    r"from now on|(?:going|moving) forward|next time|in (?:the )?future|for future|in general",
    r"(?:every|each|any) time you|before (?:you )?(?:commit|push|merg)",
    r"\bwhen you (?:run|write|add|make|creat|commit|edit|chang|test|do)",
    # It admits no exception.
    r"\bnever\b(?! ?mind)|\balways\b(?! (?:seem|get|fail|return|show))|\bwhe(?:n|r)ever\b|no matter|everywhere|for all",
    r"as \w+ as possible|on purpose|intentional|deliberate|by design|\b(?:all|every) (?:\w+ ){1,2}(?:should|must)",
    # It forbids.
    rf"{_CLAUSE}(?:{_DO_NOT}|stop|avoid|no more) (?!know|worry|think|see|need|have|for|hook|write (?:any )?code)\w",
    rf"should ?n[o']?t (?!it|we|the|this|that)|\bmust\b|may not|\bi {_DO_NOT} (?:want|like|love)|you avoid|not allowed",
    rf"{_DO_NOT} ever|only use|use only|stick (?:to|with)|make sure (?:to|you)|you should",
    # It speaks for the team.
    rf"{_WE}(?:(?:not|no longer) )?(?:us(?:e|ing)|prefer|follow|decided|agreed|support|care|want|keep|name|deploy)",
    rf"\bwe {_DO_NOT} (?!have|need|know)|we should|should (?:use|only)|\bconventions?\b|\bpolicy\b",
    r"\b(?:in|for) (?:this|our|the whole) (?:repo|project|codebase|team)",
    r"\bour (?:\w+ )?(?:pattern|style|standard|team|workflow)",
    # It states a taste.
    r"\bi(?:'d| would)?(?: much)? (?:prefer|rather|hate)|\bi (?:usually|like to)\b|\bi(?:'m| am) (?:a|an|the)\b",
    r"important(?::| to me)|\b(?:very|is) important|preference",
    # It corrects.
    rf"{_CLAUSE}(?:no,? )?use \S+(?: \S+){{0,4}},? (?:instead|not|rather)\b|^no,? (?:we|use)|belongs? (?:in|to|on)",
    r"\bi (?:already |just )?(?:told|asked) you|how many times|you keep|\bwhy (?:\w+ ){0,2}(?:did|are) you\b",
    r"(?:not|n't) (?:correct|how we)",
)
_READ_AT_EACH_END = 1500
_PASTED = r"(?s:```.*?(?:```|\Z))|(?s:\"\"\".*?\"\"\")|(?m:^[ \t]*(?:[>+#]|//|\d{4}-\d\d).*)"


def seems_lasting(turn: str) -> bool:
    """Whether it states something that holds beyond the task. The agent decides, so this would rather say yes."""
    if len(turn) > 2 * _READ_AT_EACH_END:
        turn = f"{turn[:_READ_AT_EACH_END]}\n{turn[-_READ_AT_EACH_END:]}"
    spoken = re.sub(_PASTED, "\n", turn.lower().replace("\u2019", "'"))
    return any(re.search(cue, spoken) for cue in _CUES)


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
