"""Guesses from its wording whether a turn states something that holds beyond the task. Pure, and light.

It only picks the moment for a hint, and the agent decides. So it would rather speak once too often.
"""

import re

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
    if len(turn) > 2 * _READ_AT_EACH_END:
        turn = f"{turn[:_READ_AT_EACH_END]}\n{turn[-_READ_AT_EACH_END:]}"
    spoken = re.sub(_PASTED, "\n", turn.lower().replace("\u2019", "'"))
    return any(re.search(cue, spoken) for cue in _CUES)
