"""What the wording of a note says about how its parts belong together. English, mostly."""

import re

from gitmem.markdown.blocks import Block

_THIS = r"this(?! (project|repo|repository|codebase|library|package|file|document|app|service)\b)"
_POINTS_BACK = re.compile(
    rf"\W*({_THIS}|that|these"
    r"|those|it|its|they|their|both|neither|either|such|the (same|former|latter|above|reason|result)"
    r"|so|then|but|and|or|also|thus|hence|therefore|however|otherwise|instead|here|again|finally"
    r"|in (other words|that case|particular|short)|for (example|instance)|e\.g|see|why|how to apply"
    r"|if (so|not)|as a result|each (of (these|them)|one|is|has|maps))\b",
    re.IGNORECASE,
)
_EXAMPLES_FOLLOW = re.compile(r"\b(like|such as|including|includes?|e\.g\.|for example)\W*$", re.I)
_REFERS_UP = re.compile(r"\b(above|aforementioned)\b", re.IGNORECASE)
_THIS_ANYWHERE = re.compile(rf"\b{_THIS}\b", re.IGNORECASE)
_FILE_TITLE = re.compile(
    r"((agents?|claude|gemini|copilot|cursor|cursorrules|windsurf|ai|code|project|repository|memory|local"
    r"|instructions?|guidelines?|rules|notes|context|guide|index|readme|md|for|version|\d+)\b\W*)+",
    re.IGNORECASE,
)
_RULES = re.compile(r"\b(rules?|principles?|guidelines?|conventions?|standards?|practices?|tips)\b", re.I)
_RULE = re.compile(r"\W*(always|never|do not|don't|avoid|prefer|use|keep|no|all|every|we|the)\b", re.I)
# Verbs that open an order, and seldom a statement.
_VERBS = """always never don't don’t do avoid prefer use keep add run make ensure follow write put place call check
    update bump remove delete include import export create define declare pass return raise throw wrap name mark set
    read ask treat leave let be try verify validate handle implement document format commit push rebase squash
    regenerate generate install edit change rename move store log test split extend reuse register start stop take
    please remember respect match limit favor favour consider apply choose sort prefix pin mock catch confirm"""
_CLAUSE_START = r"(?:^|[.!:;—] |^(?:when|if|before|after|for|to|in|on|unless|whenever)\b[^,.]*, )"
_AS_A_NOUN = r"(?:\S+ )?(?:is|are|of|lives?|go(?:es)?|ha(?:s|ve))\b"  # "Test files live in..."
_ORDER = re.compile(
    rf"{_CLAUSE_START}(?:only |also |then |first )?(?:{'|'.join(_VERBS.split())}) (?!{_AS_A_NOUN})"
    r"|\b(?:must|should|shall|need to|do not use|(?-i:NEVER|ALWAYS))(?:n['’]t)?\b",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"^[\W\d]+|[*_]+")
_OPENING_CHARACTERS = 200
_LINK_OR_CODE = re.compile(r"\[[^\]\n]*\]\([^)\n]*\)|`[^`\n]+`")
_KINDS = {
    "pitfall": r"pitfalls?|gotchas?|caveats?|warnings?|traps?|anti-?patterns?|mistakes|troubleshooting"
    r"|known (issues|problems)",
    "decision": r"decisions?|rationale|adrs?",
    "measurement": r"benchmarks?|measurements?",
    "history": r"history|changelog",
    "workflow": r"workflows?|commands?|setup|install\w*|build(ing)?|testing|releas\w+|deploy\w*"
    r"|pull requests?|commits?",
    "interface": r"apis?|interfaces?|endpoints?|parameters|schemas?",
}


def points_back(text: str) -> bool:
    """Whether a text needs the one before it, like "This is because..."."""
    first_clause = re.split(r"[.,;!?—](?:\W|$)|\n", text[:120])[0]
    return bool(
        _POINTS_BACK.match(text) or _REFERS_UP.search(text[:200]) or _THIS_ANYWHERE.search(first_clause)
    )


def leads_in(block: Block) -> bool:
    """Whether a block announces the next one: it ends in a colon, or is only a label."""
    if block.type == "code":
        return False
    text = block.text.rstrip()
    return text.rstrip("*_ ").endswith((":", "：")) or is_label(block)


def announces_examples(text: str) -> bool:
    """Whether a sentence breaks off for a list of examples, none of which is a fact by itself."""
    return bool(_EXAMPLES_FOLLOW.search(text[-40:]))


def is_label(block: Block) -> bool:
    """Whether a paragraph is bold text standing in for a heading."""
    return block.type == "paragraph" and bool(re.fullmatch(r"\*\*[^*\n]{0,60}[^*.!\n]\*\*:?", block.text))


def is_file_title(heading: str) -> bool:
    """Whether a heading names the file, like "CLAUDE.md", and so says nothing about a fact."""
    return len(heading) < 60 and bool(_FILE_TITLE.fullmatch(heading.lstrip(".")))


def are_rules(context: str, items: tuple[Block, ...]) -> bool:
    """Whether a numbered list under this text holds separate rules rather than steps."""
    return bool(_RULES.search(context)) or sum(bool(_RULE.match(i.text)) for i in items) > len(items) / 2


def instructs(text: str) -> bool:
    """Whether an item opens by saying what to do, rather than how things are."""
    opening = _LINK_OR_CODE.sub("x", text.partition("```")[0][:1000])
    words = " ".join(_MARKUP.sub("", line) for line in opening.split("\n")).split()
    return bool(_ORDER.search(" ".join(words)[:_OPENING_CHARACTERS]))


def length(text: str) -> float:
    """Roughly the number of words, also in scripts that put no spaces between them."""
    return len(text.split()) + len(re.findall(r"[\u3040-\u30ff\u4e00-\u9fff]", text)) / 2


def topic(text: str) -> str:
    """The bold words or the sentence that a long item opens with."""
    bold = re.match(r"\W*?\*\*(.{3,200}?)\*\*", text)
    if bold:
        return bold[1].rstrip(".:")
    # A stop or a space inside a link or a code span is no place to cut.
    masked = _LINK_OR_CODE.sub(lambda found: "x" * len(found[0]), text[:1000])
    sentence = re.match(r"(.{3,200}?)([.:。：](\s|$)|\n)", masked)
    if sentence:
        return text[: sentence.end(1)].rstrip(".:")
    return text[: len(masked[:120].rsplit(" ", 1)[0])] + "…"


def kind_of(headings: tuple[str, ...]) -> str:
    """The kind that the nearest telling heading suggests."""
    for heading in reversed(headings):
        for kind, words in _KINDS.items():
            if re.search(rf"\b({words})\b", heading, re.IGNORECASE):
                return kind
    return "note"
