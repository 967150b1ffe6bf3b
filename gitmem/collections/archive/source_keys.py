"""Knows a source by its DOI, arXiv id or URL, however it is spelled."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?!\d)"
_ARXIV = re.compile(rf"arxiv(?:\.org/(?:abs|pdf|html)/|[:. ] ?){_ARXIV_ID}", re.IGNORECASE)
_DOI = re.compile(r"(?<![\w.])10\.\d{4,9}/[^\s?#\"]+")
# What publishers add to a DOI in their own addresses.
_DOI_VIEW = re.compile(r"(?:\.pdf|/(?:full|abstract|pdf|epdf|meta))$")
_MENTION = re.compile(
    rf"https?://[^\s<>\"\]]+|\bwww\.[^\s<>\"\]]+|{_DOI.pattern}|{_ARXIV.pattern}", re.IGNORECASE
)
_TRACKING = re.compile(r"utm_.*|fbclid|gclid|msclkid|igshid|mc_[ce]id|ref|ref_src|si", re.IGNORECASE)


def source_key(written: str) -> str:
    """The same for every spelling of one source. Anything else, such as a book, is known by its words."""
    written = _without_punctuation(written.strip().lstrip("<"))
    plain = unquote(written).lower()
    if found := _ARXIV.search(plain) or re.fullmatch(_ARXIV_ID, plain):
        return "arxiv:" + re.sub(r"\.[a-z]{2}/", "/", found[1])
    if found := _DOI.search(plain):
        return "doi:" + _DOI_VIEW.sub("", found[0].rstrip("/"))
    if re.fullmatch(r"(?:https?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?", written, re.IGNORECASE):
        url = urlsplit("//" + written.lower().removeprefix("https://").removeprefix("http://"))
        query = urlencode(sorted(pair for pair in parse_qsl(url.query) if not _TRACKING.fullmatch(pair[0])))
        return f"url:{url.netloc.removeprefix('www.')}{unquote(url.path).rstrip('/')}{'?' + query if query else ''}"
    return " ".join(plain.split())


def mentioned_sources(text: str) -> dict[str, str]:
    """The sources that a text names: each key, with its spelling."""
    spellings = (_without_punctuation(found[0]) for found in _MENTION.finditer(text))
    return {source_key(spelling): spelling for spelling in spellings}


def _without_punctuation(written: str) -> str:
    """Without the end of the sentence around it. A DOI may hold brackets of its own."""
    unopened = written.count(")") - written.count("(")
    end = len(written)
    while end and (written[end - 1] in ".,;:!?'>]`" or (written[end - 1] == ")" and unopened > 0)):
        unopened -= written[end - 1] == ")"
        end -= 1
    return written[:end]
