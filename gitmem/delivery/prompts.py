"""Finds the memories that bear on a user's request. Small talk is told apart before the model is loaded."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitmem.search.terms import STOP_WORDS, words

if TYPE_CHECKING:
    from gitmem.search.index import SearchHit

# A memory has to stand out from the crowd, which fits any request about the project at large. These are the margins.
_MARGIN = 0.225
_MARGIN_WITHOUT_WHEN = 0.355
_MARGIN_BY_WORDS = 0.485  # for a text that the model has not read, and whose stop words may be unknown
_CROWD, _CROWD_WEIGHT = slice(5, 15), 0.5  # by their places
_LEAST_CROWD = 0.15  # what unrelated texts score. It stands in where a store is too small to have a crowd.
_FACT_WEIGHT = 0.8  # The model finds a fact on almost any subject, and few of those help.
_SENTENCE_SHARE = 0.3  # Words that match one by one say less about a request than about a question.
_MOST_RANKED = 100
_SHORT_CHARACTERS = 300
_PROSE = 0.6  # A line with this share of plain words is a sentence, and no code or log.
_PLAIN_WORD = re.compile(r"[(\"']?[^\x00-@[-`{-~]+(?:['-][^\x00-@[-`{-~]+)*[)\"'.,;:!?]*")
_MANY_TOPIC_WORDS = 3
# What clients put into a prompt: a slash command, and their own notices.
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
    error errors everything explain finish first fix get give go going here idea just keep know last later leave left
    less let like look make mean more need new next not now off one only option other out over plan please push redo
    rest retry revert run same say see shorter show skip something start status step still stop summarise summarize
    summary take tell test tests thing things think today too try undo until up use want way work worked works
    """.split()  # noqa: SIM905
)


class Fit(NamedTuple):
    """How well one memory fits a request."""

    number: int
    score: float
    least: float  # the score at which the request alone brings it
    fact_weight: float = 1  # the share of its score that counts, if the memory is no lesson


def query_in(prompt: str) -> str:
    """What to search for; empty for small talk. Of a long prompt: its sentences, without what was pasted."""
    query = re.sub(_NOT_THE_USERS, "", prompt).strip()
    if len(query) > _SHORT_CHARACTERS:
        # One sentence of many fits some memory by chance, so they are searched together.
        query = " ".join(dict.fromkeys(filter(_is_prose, query.splitlines())))
    if len(query) > 2 * _SHORT_CHARACTERS:
        query = f"{query[:_SHORT_CHARACTERS]} {query[-_SHORT_CHARACTERS:]}"
    return query if _has_topic(query) else ""


def fits(index_directory: Path, model: str | None, query: str, *, brief: bool = True) -> list[Fit]:
    """The best first. `brief` is as for a SearchIndex."""
    from gitmem.search.index import SearchIndex

    index = SearchIndex(index_directory, model, brief=brief)
    try:
        hits = sorted(index.search(query, groups=["memories"], limit=_MOST_RANKED), key=_score, reverse=True)
    finally:
        index.close()
    # Someone said when these matter, so a mass of imported texts must not drown them.
    with_when = [hit for hit in hits if hit.has_when]
    return [_fit(hit, with_when if hit.has_when else hits) for hit in hits]


def _score(hit: "SearchHit") -> float:
    """Without the parts that a hit gets from its neighbours, so that it means the same in a store of any size."""
    from gitmem.search.ranking import MEANING

    by_words, meaning, tokens = (hit.parts.get(name, 0) for name in ("words", "meaning", "tokens"))
    return by_words + (1 - _SENTENCE_SHARE) * (meaning + tokens) + _SENTENCE_SHARE * meaning / MEANING


def _fit(hit: "SearchHit", peers: list["SearchHit"]) -> Fit:
    crowd = [_score(peer) for peer in peers[_CROWD]]
    level = _CROWD_WEIGHT * max(sum(crowd) / max(len(crowd), 1), _LEAST_CROWD)
    if hit.parts["words"] > _score(hit) / 2:
        return Fit(hit.number, _score(hit), level + _MARGIN_BY_WORDS)
    margin = _MARGIN if hit.has_when else _MARGIN_WITHOUT_WHEN
    return Fit(hit.number, _score(hit), level + margin, _FACT_WEIGHT)


def _is_prose(line: str) -> bool:
    parts = line.split()
    return bool(parts) and sum(map(bool, map(_PLAIN_WORD.fullmatch, parts))) >= _PROSE * len(parts)


def _has_topic(text: str) -> bool:
    """There is one in "deploy it" and none in "go on". In "sorry, wrong window", the talk outweighs it."""
    said = {word for word in words(text.lower()) if len(word) > 1 and not word[0].isdigit()}
    topic = said - STOP_WORDS - _ROUTINE - _TALK
    return len(topic) >= _MANY_TOPIC_WORDS or len(topic) > len(said & _TALK)
