"""Finds the memories that bear on a user's request. Small talk is told apart before the model is loaded."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitmem.delivery.error_lines import states_error
from gitmem.search.terms import STOP_WORDS

if TYPE_CHECKING:
    from gitmem.search.index import Hit

# Nobody asked, so each is stricter than a search's cut-off.
_CUTOFF = 0.285
_CUTOFF_WITHOUT_WHEN = 0.31
_CUTOFF_BY_WORDS = 0.46  # for a text that the model has not read
_SHARE_OF_BEST = 0.8
_MOST_RELEVANT = 12  # Some may prove stale or unapproved.
_MOST_RANKED = 40
_QUERY_CHARACTERS = 300
_QUERIES_AT_EACH_END = 2
_PROSE = 0.25  # A line with this share of stop words is a sentence, and no code or log.
_MANY_TOPIC_WORDS = 3
# What clients put into a prompt: a slash command, and their own notes.
_NOT_THE_USERS = (
    r"(?s)^\s*/[\w:-]+(?=\s|$)|<(hook_context|system-reminder|task-notification|ide_\w+)>.*?(?:</\1>|$)"
    r"|\[SYSTEM NOTIFICATION - NOT USER INPUT\](?:\r?\n[^<\r\n][^\n]*)*|A background \w+ [^\n]*:\s*(?=<task-n)"
    r"|(?:Read the output file to retrieve the result|Full transcript available at): [^\n]*"
)

# These mark a prompt as a reply in a conversation.
_TALK = frozenset(
    """
    actually afternoon again agree agreed ahead alright anyway approved awesome brilliant bye carry cheers continue
    cool correct evening exactly excellent fine good great hello hey hi hm hmm huh lgtm lol looks mind moment morning
    nah never nevermind nice no nope oh ok okay oops perfect proceed right sec second sorry sounds sure thank thanks
    thx wait whatever wow wrong yeah yep yes yup
    """.split()  # noqa: SIM905
)
# These steer any work, whatever it is about.
_ROUTINE = frozenset(
    """
    all another anything apply back bit both change changes check commit detail details didn diff doesn don done else
    everything explain finish first fix get give go going here idea just keep know last later leave left less let like
    look make mean more need next not now off one only option other out over plan please push redo rest retry revert
    run same say see shorter show skip something start status step still stop summarise summarize summary take tell
    test tests thing things think today too try undo until up use want way work worked works
    """.split()  # noqa: SIM905
)


class Ranked(NamedTuple):
    """Numbers of records, best first."""

    relevant: list[int]  # worth delivering
    all: list[int]


def queries_in(prompt: str) -> list[str]:
    """What to search for; nothing for small talk. Of a long prompt: the sentences around what was pasted."""
    prompt = re.sub(_NOT_THE_USERS, "", prompt).strip()
    parts = [prompt] if len(prompt) <= _QUERY_CHARACTERS else _outer_sentences(prompt)
    return [part for part in dict.fromkeys(parts) if _has_topic(part)]


def has_pasted_error(prompt: str) -> bool:
    return "\n" in prompt.strip() and states_error(prompt)


def rank(index_directory: Path, model: str | None, queries: list[str]) -> Ranked:
    from gitmem.search.index import SearchIndex

    index = SearchIndex(index_directory, model, brief=True)
    try:
        hits = [
            hit for query in queries for hit in index.search(query, groups=["memories"], limit=_MOST_RANKED)
        ]
    finally:
        index.close()
    # Measured against its own cut-off, each kind of score compares with the others.
    scores: dict[int, float] = {}
    for hit in hits:
        score = hit.score / _cutoff(hit)
        scores[hit.number] = max(score, scores.get(hit.number, 0))
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best = max(scores.values(), default=0)
    relevant = [number for number in ranked if best >= 1 and scores[number] >= _SHARE_OF_BEST * best]
    return Ranked(relevant[:_MOST_RELEVANT], ranked)


def _cutoff(hit: "Hit") -> float:
    if not hit.parts.get("tokens"):
        return _CUTOFF_BY_WORDS
    return _CUTOFF if hit.has_when else _CUTOFF_WITHOUT_WHEN


def _outer_sentences(prompt: str) -> list[str]:
    """People ask before or after what they paste."""
    lines = [line.strip() for line in prompt.splitlines() if line.strip()]
    spoken = [lines[0], *filter(_is_prose, lines[1:-1]), lines[-1]] if lines[1:] else lines
    sentences = [sentence for line in spoken for sentence in re.split(r"(?<=[.!?])\s+", line)]
    sentences = [sentence[:_QUERY_CHARACTERS] for sentence in sentences if _has_topic(sentence)]
    return sentences[:_QUERIES_AT_EACH_END] + sentences[-_QUERIES_AT_EACH_END:]


def _is_prose(line: str) -> bool:
    words = line.lower().split()
    return sum(word in STOP_WORDS for word in words) >= _PROSE * len(words)


def _has_topic(text: str) -> bool:
    """There is one in "deploy it" and none in "go on". In "sorry, wrong window", the talk outweighs it."""
    words = set(re.findall(r"[^\W\d]\w+", text.lower()))
    topic = words - STOP_WORDS - _ROUTINE - _TALK
    return len(topic) >= _MANY_TOPIC_WORDS or len(topic) > len(words & _TALK)
