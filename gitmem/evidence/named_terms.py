"""What a memory's text names, and what a statement offers to match it with.

Both sides become keys: `=name` for a whole identifier or value, and a bare stem for each word in one.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from gitmem.evidence.outline import Outline, Statement, per_outline, word_set

_STOP = word_set("""a about after again all also always an and any anything are as at be because been before being both
    but by can cannot could did do does doesn doing don done down each either else even ever every for from
    had has have having here how however if in instead into is isn it its itself just let like may me more
    most much must need needs never no nor not nothing now of once one only onto or other our out over own per
    rather s same self should since so some something still such t than that the their them then there
    therefore these they this those though through to too under unless until up us use used uses using very
    via was way we were what when whenever where whether which while who whose why will with within without
    won would yet you your aren wasn re ll ve gets got makes means note remember keep mind""")
_NUMBERS = {
    "zero": 0, "two": 2, "twice": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8,
    "nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40,
    "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100, "thousand": 1000,
}  # fmt: skip
# Words for the same thing in prose and in different languages' code.
_SAME = {
    word: group.split()[0]
    for group in (
        "rais throw thrown panic bail reject refus", "error err except", "none null nil undefin",
        "config configur cfg conf", "max maximum", "min minimum", "arg argument param paramet", "dir directori",
        "env environ", "repo repositori", "init initi initialis", "messag msg", "request req", "respons res resp",
        "color colour", "behavior behaviour",
        "option opt", "context ctx", "len length", "remov delet del", "warn warning", "auth authent",
    )
    for word in group.split()
}  # fmt: skip
CONSTANTS = frozenset({"true", "false", "none", "null", "nil", "undefined"})
_TYPE_WRAPPERS = word_set("Optional Union Callable Final ClassVar Any")  # Restyled more often than meant.
_CALL = re.compile(r"\b(?:calls?|invokes?)(?: to)? `?(?:\w+\.)*(\w+)|\b(\w++)\(")
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_VERSION = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)*)")
_QUOTED = re.compile(r"""`([^`]+)`|"([^"]+)"|“([^”]+)”|(?<!\w)'([^']+)'(?!\w)""")
_CODE_LIKE = re.compile(r"_|\d|[a-z][A-Z]|^[A-Z]{2,}|\w\w\.\w")
_SIGIL = re.compile(r"(?:^|[\s(])(?:--?|[.@$])$|::$")  # As in `--force`, `.env` and `Cache::get`.
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_DENIAL = re.compile(r"(?i)(?:\b(?:no|not|never|without|nothing|neither|nor)\b|n['’]t\b)([^,.;:]*)")
# How people say that something is missing, exclusive or broken.
_LIMIT = re.compile(
    r"(?i)n['’]t\b|\b(no|not|never|nothing|neither|cannot|without|only|always|just|even|regardless"
    r"|lacks?|missing|ignore[sd]|silently|unchecked|bugs?|buggy|wrong|broken|breaks?|crash\w*|hangs?|leaks?"
    r"|races?|deadlocks?|panics?|fails? to|stray|lost|loses|yet|workaround)\b"
)
_ORDER = re.compile(r"(?i)\b(before|after|first|then|last|order|ahead|preced\w+|priority|earlier|wins?)\b")
_ABOUT_COMMENTS = re.compile(r"(?i)\b(comments?|docstrings?|todo|fixme|noqa|nolint|pragma|javadoc|jsdoc)\b")
_LOCATING = re.compile(
    r"(?i)\b(?:lives?|is|are|set|kept|stored|defined|declared|configured|listed|found) (?:only )?in\b"
    r"|\b(?:comes?|read|taken) from\b|\b(?:set|configured|controlled) by\b|\b(?:is|are) where\b"
    r"|(?:^|[:,] )(?:bump|update) [^.,;]{1,40} in\b"
)
_SAYS_MORE = re.compile(r"(?i)\b(?:because|since|so|must|should|keep|stays?|avoid|ask)\b")
_LOCATING_WORDS = 20  # A longer text says more than where.

_DENIED_WORDS = 5  # How many words after a "not" it denies.

# How much a key says about the text's subject.
_EXACT_WEIGHT = 3.0
_WORD_WEIGHT = 1.0
_PLAIN_WEIGHT = 0.5


class Terms(NamedTuple):
    written: frozenset[str]  # Its words, as they are written.
    exact: frozenset[str]  # Identifiers and values, written as code.
    words: frozenset[str]  # Stems of the prose.
    plain: frozenset[str]  # Prose words, as the whole identifiers that they could be.
    said: frozenset[str]  # `exact` and `words` together.
    keys: frozenset[str]  # Every key that `weigh` can give a weight.
    denied: frozenset[str]  # What the text says the code does not have or do.
    limiting: bool
    ordered: bool
    about_comments: bool
    locating: bool  # It says where something is, and states no value.


@lru_cache(maxsize=50_000)
def stems(word: str) -> frozenset[str]:
    # A stemmer must not be shared between threads, and costs next to nothing to make.
    found = Stemmer.Stemmer("english", 0).stemWords(
        [piece for piece in map(str.lower, _PIECE.findall(word)) if len(piece) > 1 and piece not in _STOP]
    )
    # "verify" stems to "verifi", and "verification" to "verif".
    return frozenset(_SAME.get(stem, stem).removesuffix("i") for stem in found if not stem.isdigit())


@lru_cache(maxsize=50_000)
def _exact_keys(word: str) -> frozenset[str]:
    version = _VERSION.match(word.replace("_", ""))
    if version:
        spellings = [word.lower() if word[:2] == "0x" else re.sub(r"^(\d+)\.0$", r"\1", version[1])]
    elif word.lower() in CONSTANTS:
        spellings = [word.lower()]
    else:
        spellings = [word, *word.split(".")]
    return frozenset("=" + spelling for spelling in spellings if spelling)


def is_number_key(key: str) -> bool:
    return key[1] in "#0123456789"


@lru_cache(maxsize=50_000)
def token_keys(token: str) -> frozenset[str]:
    keys: set[str] = set()
    for word in _WORD.findall(token[:2000]):
        keys |= _exact_keys(word) | stems(word)
    if not token.isidentifier():
        for version in _VERSION.findall(token[:2000]):
            keys |= _exact_keys(version)
    if token.lstrip('"').isdigit():
        keys.add("=#" + token.lstrip('"'))  # "two" is this, and not the 2 in `checkout@v2`.
    return frozenset(keys)


def statement_keys(statement: Statement) -> frozenset[str]:
    if statement.keys is None:
        tokens = statement.tokens
        keys = frozenset().union(*map(token_keys, tokens))
        if "(" in tokens and not statement.function:
            keys |= {f"={callee}(" for callee, token in pairwise(tokens) if token == "("}
        for name in statement.types:
            if name.rpartition(".")[2] not in _TYPE_WRAPPERS:
                keys |= token_keys(name)
        statement.keys = keys
    return statement.keys


@per_outline
def file_keys(outline: Outline, comments: bool) -> frozenset[str]:
    return frozenset().union(*(statement_keys(s) for s in outline.statements if comments or not s.comment))


def read_terms(text: str) -> Terms:
    text = _THOUSANDS.sub("", text)
    exact, words, plain = _read_words(text)
    exact |= {f"={called or written}(" for called, written in _CALL.findall(text)}
    said = exact | words
    written = frozenset(_WORD.findall(text))
    denied = (word for clause in _DENIAL.findall(text) for word in clause.split()[:_DENIED_WORDS])
    return Terms(
        written=written,
        exact=exact,
        words=words,
        plain=plain,
        said=said,
        keys=said.union(plain, *map(_exact_keys, written), *map(stems, written)),
        denied=said & frozenset().union(*map(token_keys, denied)),
        limiting=bool(_LIMIT.search(text)),
        ordered=bool(_ORDER.search(text)),
        about_comments=bool(_ABOUT_COMMENTS.search(text)),
        locating=_only_locates(text, exact),
    )


def _only_locates(text: str, exact: frozenset[str]) -> bool:
    has_value = any(is_number_key(key) or key[1:] in CONSTANTS for key in exact)
    says_more = len(text.split()) > _LOCATING_WORDS or _SAYS_MORE.search(text) or _DENIAL.search(text)
    return bool(_LOCATING.search(text)) and not (has_value or says_more)


def _read_words(text: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The keys for `Terms.exact`, `Terms.words` and `Terms.plain`."""
    quoted = set(_WORD.findall(" ".join(map("".join, _QUOTED.findall(text)))))
    exact: set[str] = set()
    words: set[str] = set()
    plain: set[str] = set()
    for match in _WORD.finditer(text):
        word, lower = match[0], match[0].lower()
        if word in quoted or _is_written_as_code(text, match):
            exact |= _exact_keys(word)
            if word.isalpha() and not word.islower():
                plain.add("=" + lower)  # ESLint is `eslint`.
        elif lower in _NUMBERS:
            exact.add(f"=#{_NUMBERS[lower]}")
        else:
            words |= stems(word)
            if lower not in _STOP:
                plain |= {"=" + word, "=" + lower}
            if "-" in word:
                exact.add("=" + lower)
    return frozenset(exact), frozenset(words), frozenset(plain)


def _is_written_as_code(text: str, match: re.Match[str]) -> bool:
    word, (start, end) = match[0], match.span()
    if _CODE_LIKE.search(word) or word.lower() in CONSTANTS - {"none"}:
        return True
    if text[end : end + 1] == "(" or _SIGIL.search(text[max(0, start - 3) : start]):
        return True
    # A capital that does not start a sentence, as in "It uses Redis".
    return word[0].isupper() and len(word) > 1 and text[:start].rstrip()[-1:] not in ("", ".", ":", "!", "?")


def weigh(terms: Terms, present: frozenset[str]) -> dict[str, float]:
    """How much each key that is `present` in some code says about the text's subject."""
    weights = dict.fromkeys(terms.words & present, _WORD_WEIGHT)
    for word in terms.written:
        # `User-Agent` is not in the code as written, but HTTP_USER_AGENT is.
        if word.isalpha() or present.isdisjoint(_exact_keys(word)):
            weights |= dict.fromkeys(stems(word) & present, _WORD_WEIGHT)
    weights |= dict.fromkeys(terms.plain & present, _PLAIN_WEIGHT)
    return weights | dict.fromkeys(terms.exact & present, _EXACT_WEIGHT)
