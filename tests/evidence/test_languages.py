"""The same promises in every language."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.evidence.anchor import parse_anchor
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge
from gitmem.evidence.reading import read_outline
from gitmem.util.errors import LinkError
from languages import SAMPLES

SEND = "send posts with a limit of 30"
every_language = pytest.mark.parametrize("path", SAMPLES)
any_language = st.sampled_from(sorted(SAMPLES))


@every_language
@pytest.mark.parametrize("link", ["symbol", "lines", "bare"])
def test_only_a_change_to_the_evidence_is_stale(judged, path, link):
    method, _, _, source = SAMPLES[path]
    line = source[: source.index("30")].count("\n") + 1
    cited = {"symbol": {"symbol": method}, "lines": {"lines": (line, line)}, "bare": {}}[link]

    def after(old, new):
        return judged(path, source, source.replace(old, new), SEND, **cited).state

    assert after("30", "60") == "stale"
    assert after("7", "8") == "fresh"
    assert after("start", "begin") in (["touched"] if link == "symbol" else ["fresh", "touched"])


@every_language
@pytest.mark.parametrize("cite", [True, False])
def test_a_constant_is_judged_alone(judged, path, cite):
    _, constant, _, source = SAMPLES[path]
    cited = {"symbol": constant} if cite else {}
    assert judged(path, source, source.replace("512", "256"), "MAX_SIZE is 512", **cited).state == "stale"
    assert judged(path, source, source.replace("30", "60"), "MAX_SIZE is 512", **cited).state == "fresh"


@every_language
def test_a_file_that_no_longer_parses_is_never_fresh_about_a_change(judged, path):
    method, _, _, source = SAMPLES[path]
    for broken in (source.replace("30", "60 (((\n<<<<<<< ours"), source[: source.index("30")], ""):
        assert judged(path, source, broken, SEND, symbol=method).state == "stale"


@pytest.mark.parametrize(
    "path", [path for path in SAMPLES if path not in ("Makefile", "a.sql", "a.toml", "a.md")]
)
def test_a_grammar_reads_it(path):
    assert read_outline(path, SAMPLES[path][3].encode()).parsed


@settings(max_examples=200)
@given(any_language, st.data())
def test_layout_and_comments_are_no_change(judged, path, data):
    method, _, marker, source = SAMPLES[path]
    first, *lines = source.split("\n")
    fillers = ["", " "] if path == "a.md" else ["", "\n", "  ", *([f"\n{marker} 60 now"] if marker else [])]
    after = "\n".join([first, *(line + data.draw(st.sampled_from(fillers)) for line in lines)])
    after = data.draw(st.sampled_from(["", "\ufeff"])) + after.replace(
        "\n", data.draw(st.sampled_from(["\n", "\r\n", "\r"]))
    )
    cited = data.draw(st.sampled_from([{}, {"symbol": method}]))
    assert judged(path, source, after, SEND, **cited).state == "fresh"


@settings(max_examples=200)
@given(any_language, st.text(max_size=60), st.integers(31, 10**6))
def test_whatever_the_text_a_changed_symbol_is_not_fresh(judged, path, text, value):
    method, _, _, source = SAMPLES[path]
    assert judged(path, source, source, text, symbol=method).state == "fresh"
    assert judged(path, source, source, text).state == "fresh"
    assert judged(path, source, source.replace("30", str(value)), text, symbol=method).state != "fresh"


@settings(max_examples=300)
@given(
    any_language, st.integers(0, 200), st.integers(0, 40), st.text("(){}[]\"'\\#:=,;\n\t a1é", max_size=12)
)
def test_mangled_files_can_be_linked_and_judged(judged, path, at, length, junk):
    method, _, _, source = SAMPLES[path]
    mangled = source[:at] + junk + source[at + length :]
    finding = judged(path, source, mangled, SEND, symbol=method)
    assert "30" in mangled or finding.state == "stale"
    if anchor := make_anchor(path, mangled.encode(), SEND):
        assert {found.state for found in judge(anchor, path, mangled.encode())} == {"fresh"}
        assert len(judge(anchor, path, source.encode())) == len(anchor.regions)


@settings(max_examples=300)
@given(
    st.integers(0, 14), st.none() | st.integers() | st.text(max_size=9) | st.lists(st.integers() | st.text())
)
def test_a_damaged_anchor_is_refused_or_judged(field, value):
    source = SAMPLES["a.py"][3].encode()
    stored = json.loads(json.dumps(make_anchor("a.py", source, SEND, lines=(5, 6)).to_json()))
    stored["regions"][0][field] = value
    if anchor := parse_anchor(stored):
        assert len(judge(anchor, "a.py", source.replace(b"30", b"60"))) == 1


def test_an_anchor_of_a_later_version_is_not_read():
    assert parse_anchor(make_anchor("a.py", b"A = 1", "A is 1").to_json() | {"v": 2}) is None


@pytest.mark.parametrize(
    ("cited", "hint"),
    [({"symbol": "Client.sent"}, "Did you mean a.py::Client.send"), ({"lines": (90, 99)}, "line")],
)
def test_citing_what_is_not_there_gets_a_hint(cited, hint):
    with pytest.raises(LinkError) as raised:
        make_anchor("a.py", SAMPLES["a.py"][3].encode(), SEND, **cited)
    assert hint in raised.value.hint
