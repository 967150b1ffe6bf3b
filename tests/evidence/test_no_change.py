"""Changes that leave a memory fresh, so that nobody is asked about it."""

import pytest

from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge
from gitmem.util.errors import LinkError

LOAD = """\
def load(names: typing.List[str], retries=3) -> Optional[User]:
    log(names)
    found: Dict[str, int] = query(names, timeout=30)
    return found
"""
TIMEOUT = "load gives query a timeout of 30"


@pytest.mark.parametrize("cited", [{"symbol": "load"}, {"lines": (2, 3)}, {}])
def test_an_annotation_that_the_text_does_not_name(judged, cited):
    after = (
        LOAD.replace("typing.List", "list").replace("Dict", "dict").replace("Optional[User]", "User | None")
    )
    assert (
        judged("a.py", LOAD, after.replace("retries=3", "retries: int = 3"), TIMEOUT, **cited).state
        == "fresh"
    )


@pytest.mark.parametrize(
    ("text", "old", "new", "state"),
    [
        ("load takes a list of names", "typing.List", "list", "fresh"),
        ("load takes a `typing.List` of names", "typing.List", "list", "stale"),
        ("load returns a User", "Optional[User]", "list[User]", "touched"),
        (TIMEOUT, "    log(names)\n    found: Dict", "    trace(names)\n    found: dict", "touched"),
    ],
)
def test_an_annotation_that_it_names_or_one_among_other_changes(judged, text, old, new, state):
    assert judged("a.py", LOAD, LOAD.replace(old, new), text, symbol="load").state == state


SETTINGS = 'NAME = "shop"\nVERSION = "1.4.2"\nTTL = 300\nHASHER = "bcrypt"\n'


@pytest.mark.parametrize(
    ("text", "symbol", "new", "state"),
    [
        ("The version lives in about.py", None, 'VERSION = "2.0.0"', "fresh"),
        ("The release number is set in VERSION", "VERSION", 'VERSION = "2.0.0"', "fresh"),
        ("Bump the version in `about.py`", None, 'VERSION = "2.0.0"', "fresh"),
        ("Never raise the TTL that is set in about.py", "TTL", "TTL = 900", "stale"),
        ("The version lives in about.py", "VERSION", "", "stale"),
        ("The version lives in VERSION", "VERSION", 'RELEASE = "1.4.2"', "stale"),
        ("The version, 1.4.2, lives in about.py", "VERSION", 'VERSION = "2.0.0"', "stale"),
        ("The TTL of five minutes is set in about.py", "TTL", "TTL = 60", "stale"),
        ("The choice of bcrypt is kept in HASHER", "HASHER", 'HASHER = "argon2"', "stale"),
    ],
)
def test_a_value_of_which_the_text_only_says_where_it_lives(judged, text, symbol, new, state):
    old = next(line for line in SETTINGS.split("\n") if line.startswith(symbol or "VERSION"))
    assert judged("about.py", SETTINGS, SETTINGS.replace(old, new), text, symbol=symbol).state == state


def test_a_key_of_which_the_text_only_says_where_it_lives(judged):
    before = '[project]\nname = "shop"\nversion = "1.4.2"\n'
    text = "The version is defined in pyproject.toml"
    assert judged("pyproject.toml", before, before.replace("1.4.2", "1.5.0"), text).state == "fresh"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_file_in_a_wide_encoding_reads_as_its_twin(encoding):
    def saved(source):
        return (("\ufeff" if encoding.endswith("be") else "") + source.replace("\n", "\r\n")).encode(encoding)

    anchor = make_anchor("a.py", saved(LOAD), TIMEOUT, symbol="load")
    assert anchor == make_anchor("a.py", LOAD.encode(), TIMEOUT, symbol="load")
    assert judge(anchor, "a.py", saved(LOAD + "other = 1\n"))[0].state == "fresh"
    assert judge(anchor, "a.py", saved(LOAD.replace("30", "60")))[0].state == "stale"


def test_without_its_mark_the_error_names_the_encoding():
    with pytest.raises(LinkError, match="UTF-16"):
        make_anchor("a.py", LOAD.encode("utf-16-le"), TIMEOUT, symbol="load")
