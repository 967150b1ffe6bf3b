"""Credentials with no shape of their own. The words around a value must name it, and it must look real."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gitmem.core.secrets.values import (
    has_every_kind_of_character,
    is_any_password,
    is_chosen,
    is_literal,
    is_random,
    is_unmistakable,
)

# Every repetition is bounded, so that a long text takes linear time. The patterns ignore case.
_QUOTE = r"""["'`“”‘’]?"""
_VALUE = rf"""{_QUOTE}(?P<value>[^\s"'`“”‘’,;][^\s"'`“”‘’,;<]{{2,400}})"""
_KEY_VALUE = rf"{_QUOTE}(?:base64:)?(?P<value>[\w.~+/-]{{16,400}}=?=?)"
_IN_SENTENCE = r"(?:[^.;]|\.(?=\S))"

_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)|(?:(?<![a-z])|store|key|ssh|require|db|bind|root)(?:pass|pwd?)|"
    r"psk|community string)"
)
_KEY = r"(?:key(?:_base)?|token|secret|credentials?|(?<![a-z])(?:pat|auth|seed|pepper|cookie|sid|sessionid))"
_EQUALS = rf"(?:{_QUOTE}|\*\*)\]? {{0,3}}(?::=|=>|->|→|[=:>])(?:\*\*)? {{0,3}}"
_WAS_SET_TO = r" (?:[a-z]{2,9} ){0,3}(?:changed|set|reset|rotated|updated) to"
_LATELY = r"(?: (?:now|still|currently|just|actually|simply|always))?"
_IS = rf"(?:{_WAS_SET_TO}| (?:is|was|are|remains|contains|holds|reads)|'s){_LATELY}:? "
# "the password (staging only) for the shared account is"
_WHICH = (
    rf"(?: \([^)]{{1,40}}\))?(?: (?:for|of|on|in|to|at|from|we|i|you|that|used)\b{_IN_SENTENCE}{{1,60}}?)??"
)
_GIVES = rf"(?:{_WHICH}(?:{_EQUALS}|{_IS}| [-–—] | to )|{_QUOTE},? )"

_ARGUMENTS = r"\b.{0,200}? "
_PASSWORD_OPTIONS = (
    rf"(?:mysql\w{{0,5}}|mariadb){_ARGUMENTS}(?-i:-p)",  # After a space comes the database.
    rf"(?:sshpass|twine|mongo\w{{0,7}}|login|sqlcmd|bcp|cqlsh|cypher-shell|ipmitool){_ARGUMENTS}-p ?",
    rf"(?:7z|zip|unrar|mosquitto_\w{{3}}){_ARGUMENTS}-p ?",
    rf"(?:redis|valkey)-cli{_ARGUMENTS}-a ",
    rf"(?:ldap\w{{1,8}}|security){_ARGUMENTS}-w ",
    rf"ssh-keygen{_ARGUMENTS}-N ",
    rf"smbclient{_ARGUMENTS}-U \S{{1,60}}%",
    r"htpasswd -\w{0,5}b\w{0,5} (?:\S{1,100} ){1,2}",
)

# A random value that one of these names is public: "the API key id is …", "the checksum of the key is …".
_ID = (
    r"(?<![a-z])(?:ids?|kid|[ug]uid|identifier|name|commit|revision|sha\d*|md5|hash|digest|checksum|integrity|"
    r"etag|fingerprint|thumbprint|serial|arn|version|cursor|client|tenant|contract|doc|pubkey)(?![a-z])"
)
_KEY_THAT_IS_NO_SECRET = (
    r"(?:public|publishable|site|host|cache|idempotency|dedupe?|sort|partition|foreign|object|row|lookup|gpg|pgp|"
    r"kms|project|s3|flag|redis)[ _-]?key|(?:page|pagination|continuation|idempotency)[ _-]?token|"
    r"primary key\W+(?:is )?\w{8}-|\barn:"
)
_CALLED_HARMLESS = (
    r"""["'`]? (?:is|as) (?:only |just )?(?:the|an?) (?:\w+ ){0,2}(?:name|placeholder|example|id)\b"""
)
_CONTEXT_CHARACTERS = 80
# Most lines are plain words, and this spares them every rule.
_COULD_HOLD_A_VALUE = r"[A-Za-z]\S?\d|\d[A-Za-z]|\d{6}|\w[=!@#$%^&*:]\S|[a-z][A-Z]{2}|(?i:pass|pw)"


class Rule(NamedTuple):
    kind: str
    example: str  # VALUE stands for the secret
    clues: str  # in lower case; without one of these the pattern is not even compiled
    pattern: str
    looks_real: Callable[[str], bool]
    may_be_public: bool = False  # the words before the value can say that it is an id or a hash


_PASSWORD_CLUES = "pass pw psk community"
_KEY_CLUES = "key token secret credential pat auth seed pepper cookie sid sessionid"
RULES = (
    Rule(
        "a password in a URL",
        "postgres://app:VALUE@db/app",
        "://",
        r"://[^\s/:@]{0,100}:(?P<value>[^\s/]{3,200})@\w",
        is_literal,
    ),
    Rule(
        "a token in a URL",
        "https://VALUE@git.example.com/app.git",
        "://",
        r"://(?P<value>[\w-]{20,200})@(?![\w.-]{0,60}sentry)\w",
        is_random,
    ),
    Rule(
        "an authorization header",
        "Authorization: Token VALUE",
        "bearer basic authorization",
        rf"(?:\bbearer|\bbasic|authorization{_EQUALS}{_QUOTE}[\w-]{{2,12}}) {_KEY_VALUE}",
        is_random,
    ),
    Rule(
        "a password",
        "DB_PASSWORD=VALUE",
        f"{_PASSWORD_CLUES} _secret",
        rf"""(?:(?-i:[A-Z_]PASS(?:WORD|WD)?|_PWD?|_SECRET|;P(?:wd|assword)|--password)=|{_PASSWORD}{_EQUALS}(?=["'])){_VALUE}""",
        is_any_password,
    ),
    Rule(
        "a password",
        "The password for staging is VALUE",
        _PASSWORD_CLUES,
        rf"(?:(?!(?<!\w)pass: ){_PASSWORD}(?:{_EQUALS}|{_IS})|pass(?:word|wd|phrase){_WHICH}{_IS}|"
        rf"-password |identified by ){_VALUE}",
        is_chosen,
    ),
    Rule(
        "a password",
        "Log in as admin with password VALUE",
        f"{_PASSWORD_CLUES} identified",
        rf"(?:{_PASSWORD}{_GIVES}|identified (?:with \w{{1,30}} )?by ){_VALUE}",
        is_unmistakable,
    ),
    Rule(
        "a password",
        "Use VALUE as the admin password",
        "password passphrase",
        rf"(?<!\S){_VALUE}{_QUOTE} (?:is|as) (?:the|its|your|our) (?:\S{{1,20}} ){{0,3}}pass(?:word|phrase)"
        r"(?=[.,;)]|$| (?:for|on|of|to|and|when|in)\b)",
        is_unmistakable,
    ),
    Rule(
        "a passphrase",
        'The passphrase is "purple monkey VALUE"',
        "passphrase",
        rf"""passphrase{_GIVES}["'`](?P<value>(?:\w{{3,40}} ){{2,11}}\w{{3,40}})["'`]""",
        is_literal,
    ),
    Rule(
        "a password on a command line",
        "curl -u admin:VALUE https://example.com",
        "-u -a --proxy-user",
        rf"(?:curl|https?|wget|xh){_ARGUMENTS}(?:-u|--user|--proxy-user|-a|--auth)[ =]?[^\s:]{{1,100}}:{_VALUE}",
        is_any_password,
    ),
    Rule(
        "a password on a command line",
        "mysql -u reports -pVALUE",
        "-p -a -w -n htpasswd smbclient",
        rf"(?:{'|'.join(_PASSWORD_OPTIONS)}){_VALUE}",
        is_chosen,
    ),
    Rule(
        "a password on a command line",
        "echo VALUE | docker login --password-stdin",
        "echo printf",
        rf"(?:echo|printf)(?: -n| '?%s'?)? (?:{_QUOTE}\w{{1,32}}:)?{_VALUE}{_QUOTE} ?\|"
        r".{0,200}?(?:pass|login|secret|token|sudo -S|kinit)",
        is_chosen,
    ),
    Rule(
        "a user's name and password",
        "The Grafana login is admin / VALUE",
        "login cred auth account user sign log",
        rf"(?:login|(?:log|sign)(?:s|ged|ed)? ?in|cred(?:ential)?s?|auth|account|user)\b{_IN_SENTENCE}{{0,60}}?"
        rf"""[\s("'`][\w.@\\-]{{2,60}}(?<!\bsha256)(?:{_QUOTE} / |[:%]|["'], ?(?=["'])){_VALUE}""",
        is_unmistakable,
        may_be_public=True,
    ),
    Rule(
        "a user's name and password",
        "Sign in as demo with VALUE",
        "log sign connect auth",
        rf"(?:(?:log|sign)\w{{0,3}} ?in|connect|authenticate)\b{_IN_SENTENCE}{{0,60}}?"
        rf" as \S{{2,60}} (?:with|using|and) {_VALUE}",
        is_unmistakable,
    ),
    Rule(
        "a password in a connection string",
        "app:VALUE@tcp(db:3306)/shop",
        "@tcp( sqlplus :5432:",
        r"(?::(?=\S{3,100}@tcp\()|sqlplus \w{1,40}/|:5432:[\w*-]{1,60}:[\w*-]{1,60}:)(?P<value>[^\s@]{3,100})",
        is_any_password,
    ),
    Rule(
        "a password",
        "ConvertTo-SecureString 'VALUE!1' -AsPlainText",
        "! # $ % & * @",
        r"(?:(?:pass|pw|login|(?:log|sign)\w{0,3} in|user|account|admin|cred|secure|openssl|unlock|decrypt)"
        rf"""{_IN_SENTENCE}{{0,80}}?[\s"'`=:/])(?P<value>[a-z][\w!#$%&*@]{{7,40}})(?![\w(/=-]|\.\w)""",
        has_every_kind_of_character,
    ),
    Rule(
        "a key or token",
        "The API key for the review apps is VALUE",
        _KEY_CLUES,
        rf"{_KEY}(?:(?:[;,] (?:the|its) (?:\w{{1,9}} )?| )(?:value|one))?(?:{_GIVES}|-(?=[0-9a-f]{{32}})){_KEY_VALUE}",
        is_random,
        may_be_public=True,
    ),
    Rule(
        "a key or token",
        "JWT_SECRET=VALUE",
        "secret token key",
        rf"(?:secret|(?:api|secret|signing|encryption|master)[ _-]?key|[_-]token)(?:{_EQUALS}| is ){_VALUE}",
        is_unmistakable,
        may_be_public=True,
    ),
    Rule(
        "a key or token",
        "To authenticate, send VALUE",
        "key token secret pass credential auth login encrypt unseal hmac sign licen",
        r"(?:(?<![a-z])(?:key|token|secret|password|credential|auth(?:enticate)?|login|encrypt|unseal|hmac|sign|licen[cs]e)s?(?![a-z])"
        rf"""{_IN_SENTENCE}{{0,80}}?[\s"'`=(])(?<! in )(?<! at )(?<! by )(?<! since )(?![0-9a-f]{{40}}\b|0x)"""
        r"(?P<value>[A-Za-z0-9+/]{20,400}=?=?)(?![\w-]|\.\w)",
        is_random,
        may_be_public=True,
    ),
    Rule(
        "a key or token",
        "VALUE is the API key",
        "key token secret",
        rf"(?<!\S){_KEY_VALUE}{_QUOTE} (?:is|as) (?:the|its|your|our) (?:\S{{1,20}} ){{0,3}}(?:key|token|secret)"
        r"(?=[.,;)]|$| (?:for|on|of|to|and|when|in|that|we)\b)",
        is_random,
        may_be_public=True,
    ),
)


def find(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the value of each."""
    for line in re.sub(r"\\\r?\n", "", text).splitlines():  # A backslash continues a command.
        if re.search(_COULD_HOLD_A_VALUE, line):
            lower = line.lower()
            for rule in RULES:
                if any(clue in lower for clue in rule.clues.split()):
                    yield from _apply(rule, line)


def _apply(rule: Rule, line: str) -> Iterator[tuple[str, str]]:
    # Inside a lookahead, a match that is turned down does not hide the one that it overlaps.
    for match in re.finditer(f"(?=(?P<all>{rule.pattern}))", line, re.IGNORECASE):
        value = match["value"].rstrip(".):")
        if rule.looks_real(value) and not _is_called_harmless(rule, match):
            yield rule.kind, value


def _is_called_harmless(rule: Rule, match: re.Match[str]) -> bool:
    text, start, end = match.string, match.start("all"), match.end("value")
    if re.match(_CALLED_HARMLESS, text[end : end + _CONTEXT_CHARACTERS]):
        return True
    if not rule.may_be_public:
        return False
    before = re.split(r"[.;,:] | and ", text[max(start - _CONTEXT_CHARACTERS, 0) : start])[-1]
    between = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[start : match.start("value")])
    return bool(
        re.search(_KEY_THAT_IS_NO_SECRET, before + match["all"], re.IGNORECASE)
        or re.search(rf"{_ID} (?:of|for|that) ", before, re.IGNORECASE)
        or re.search(rf"{_ID}(?: is| was| to| such as| like|\W)*$", between, re.IGNORECASE)
    )
