"""Tells a real password or key from the other things that stand in its place: names, paths and jargon."""

import re

_STAND_INS = (
    r"^[<{%*\[(~/=-]|^\$[A-Za-z_{(\d]|^[@!&][A-Za-z_./]+$",  # <token>, $TOKEN, /run/secret, @file, !vault
    r"\w[(\[]|\w=[^=]|@localhost|://|\\|\$\{|\$\(|\{\{",  # getenv(…), op://vault, C:\keys, a${B}
    r"(?i)\.\.\.|…|x{4}|\*\*\*|redacted|change[-_]?(?:me|this|it)|placeholder|example|dummy|^your|^fake",
    r"^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$",  # DB_PASSWORD
    r"^(?:[a-z_][\w@-]*\.)+[A-Za-z_]+$",  # settings.password, db1.internal
    r"^[\w/-]+\.(?:[a-z]{2,4}|p12)(?:[:#]\w+)?$",  # auth/Login2.tsx:120
    r"^[a-z0-9_.-]+(?:/[a-z0-9_.#-]+)+$",  # secret/data/db2
)
# What documentation and local containers use.
_DEFAULTS = (
    r"(?i)(?:my|db|dev|test|super|top|new|old)?[_-]?"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|test(?:ing)?|user|admin|root|guest|postgres|mysql|redis|minioadmin)"
    r"(?:1|12|123|1234)?|hunter2|1234\d*"
)
_JARGON = (
    r"(?i)(?:base|sha|md|argon|pbkdf|utf|oauth|aes|[hre]s|ed|x|u?int|ipv|rfc|iso|v|s|k|ec|p|pkcs|tls|rsa|http|"
    r"blake|crc|fido|saml|auth|log|i|l|a|win|python|php|java|node|ntlm|ntlmv|sqlite|cp|latin)#?\d{1,5}[a-z]{0,3}\d{0,3}"
    r"|(?:bcrypt|scrypt|argon2|pbkdf2|sha\d+|hmac|chacha20|curve25519|secp\d+|1password|psycopg|boto3)\w*"
    r"|2fa|\d+(?:bits?|bytes?|chars?|days?|ms|[smhdkx])"
)
# 16-character, 600000, 2025-03-14, PLAT-4821, AES-256-GCM, WPA2-Enterprise, required|min:8
_MEASURES_AND_TITLES = r"\d+[-+–][\w:-]*|\d+0{3}|\d+[.:/][\d.:/]+|[A-Z]{2,10}\d?-[\w-]+|[\w:]+(?:\|[\w:,]+)+"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Words rarely turn from letters to digits, or to a capital that starts no word. Keys do so all the time.
_TURN = r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))"
_TURNS_IN_A_KEY = 4
_SHORTEST_KEY = 16
_SHORTEST_PASSWORD = 7


def is_literal(value: str) -> bool:
    """Anything but a stand-in or a well-known default."""
    if any(re.search(pattern, value) for pattern in _STAND_INS):
        return False
    return not re.fullmatch(_DEFAULTS, value) and not re.fullmatch(r"[A-Z]+", value)


def is_random(value: str) -> bool:
    """As a program makes them: `q7Zr2Lm9Xw4Tb8Kc`, 32 hex digits, a UUID."""
    if len(value) < _SHORTEST_KEY or re.search(r"\.\.\.|x{4}|X{4}|EXAMPLE|://|0{8}|12345678", value):
        return False
    if re.fullmatch(_UUID, value):
        return True
    if re.fullmatch(r"[A-Za-z0-9+/]{32,}=*", value) and re.search(r"[A-Z]\d|\d[A-Z]", value):
        value = value.replace("/", "")  # Base64, not a path.
    elif not is_literal(value):
        return False
    return any(
        len(word) >= _SHORTEST_KEY // 2 and len(re.findall(_TURN, word)) >= _TURNS_IN_A_KEY
        for word in _own_words(value)
    )


def is_chosen(value: str) -> bool:
    """As a person makes them: words with a digit or a sign, such as `Sunfl0wer!` or `tangerine-boat-42`."""
    if is_random(value):
        return True
    if len(value) < _SHORTEST_PASSWORD or not is_literal(value) or _is_name(value):
        return False
    if re.fullmatch(_MEASURES_AND_TITLES, value):
        return False
    if re.fullmatch(r"[a-z]{3,}(?:-[a-z]{4,}){3,}", value):  # correct-horse-battery-staple
        return True
    return bool(re.search(r"\d|[!@#$%^&*+]\w|[A-Z].*[!#$%^&*]$", "-".join(_own_words(value))))


def is_unmistakable(value: str) -> bool:
    """Chosen, and unlike the name of a host or a resource, such as `api-tls-2025`."""
    is_name = re.fullmatch(r"[a-z0-9]+(?:[-_.:/][a-z0-9]+)+|\d+|[a-z]{1,5}\d+", value)
    return is_random(value) or (is_chosen(value) and not is_name)


def is_any_password(value: str) -> bool:
    """Where nothing but a password can stand, plain words count too."""
    if is_chosen(value):
        return True
    is_word = re.fullmatch(r"[A-Za-z][A-Za-z.-]{9,}", value) and _own_words(value) == re.split(
        r"[-_./:]", value
    )
    return (
        bool(is_word)
        and is_literal(value)
        and not re.search(r"(?i)pass|pwd|secret|token|required|^env", value)
    )


def has_every_kind_of_character(value: str) -> bool:
    """`Birch!Canoe6`, as a password policy demands. `Outer$1` and `Repo#123` end in their sign and number."""
    kinds = (r"[A-Z]", r"[a-z]{2}", r"\d", r"[!&*%]|[#$@][A-Za-z]|\d[#$@]")
    return (
        all(re.search(kind, value) for kind in kinds)
        and not re.search(r"%[0-9A-F]{2}", value)
        and is_chosen(value)
    )


def _is_name(value: str) -> bool:
    """`db_password_v2`"""
    return bool(
        re.search(r"[-_/.](?:password|secret|token|key)s?\b|(?:password|secret|token|key)s?[-_/]", value)
    )


def _own_words(value: str) -> list[str]:
    return [word for word in re.split(r"[-_./:]", value) if not re.fullmatch(_JARGON, word)]
