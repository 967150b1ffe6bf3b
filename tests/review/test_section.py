"""The section's format, for any text."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gitmem.section.document import parse, with_new_section
from gitmem.section.entry import SectionError
from gitmem.section.escaping import escape, unescape
from gitmem.section.lines import make_line, parse_line
from gitmem.section.markers import opens_section, without_section
from gitmem.section.merging import merge_lines
from gitmem.util.text import is_hidden

PIECES = [
    *"`\\\n\r\t @<>&[]()!;,#*↵\u202e\u200b\x1b\u2028\u00a0é",
    *("``", "<!-- gitmem:end -->", "<!-- gitmem:begin -->", "- [0123456789abcdef] ", " (note)", " (note; `", "`)"),
    *("&lt;", "&#64;", "<U+0041>", " @a/b.md", "<script>", "![x](http://y)", "<a@b.c>", "<<<<<<< ", "word"),
]  # fmt: skip
pieces = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=12).map("".join)
texts = pieces.map(str.strip).filter(bool)
links = st.lists(texts, max_size=2)
ids = st.integers(0, 5).map("{:016x}".format)


@given(pieces)
def test_escaping_is_reversible(text):
    assert unescape(escape(text)) == text


@given(texts, links)
def test_a_line_is_inert(text, links):
    source = make_line("0" * 16, text, "note", links).source
    assert not any(map(is_hidden, source)) and "<!--" not in source and " @" not in source
    tokens = MarkdownIt().parse(source)
    assert [token.type for token in tokens].count("inline") == 1
    kinds = {child.type for token in tokens for child in token.children or ()}
    assert not kinds & {"html_inline", "link_open", "image", "softbreak", "hardbreak"}


@given(st.dictionaries(ids, st.tuples(texts, links)), st.sampled_from(["", "# A\n", "\ufeff# A\r\nb"]))
@example({"0" * 16: ("` (note; `", [")"])}, "")
def test_a_section_reads_back_as_it_was_written(memories, top):
    lines = [make_line(id, text, "pitfall", links) for id, (text, links) in sorted(memories.items())]
    written = with_new_section(top).holding(lines).render()
    assert written.startswith(top)
    assert list(parse(written).lines) == lines
    assert parse(written).render() == written


@given(st.lists(pieces | st.just("- a fact"), max_size=6).map("\n".join))
def test_whatever_stands_between_the_markers_is_read_or_refused(inside):
    try:
        document = parse(f"top\n<!-- gitmem:begin -->\n{inside}\n<!-- gitmem:end -->\nbottom")
    except SectionError:
        return
    written = document.render()
    assert written.startswith("top\n<!-- gitmem:begin -->\n") and written.endswith(
        "<!-- gitmem:end -->\nbottom"
    )
    assert sorted(written.split()) == sorted(
        f"top <!-- gitmem:begin --> {inside} <!-- gitmem:end --> bottom".split()
    )


sides = st.dictionaries(ids, st.sampled_from("ab")).map(
    lambda d: [make_line(id, d[id], "note", ()) for id in d]
)


@given(sides, sides, sides)
def test_a_merge_is_the_same_from_either_side_and_keeps_every_change(base, ours, theirs):
    merged, disputed = merge_lines(base, ours, theirs)
    assert set(merged) == set(merge_lines(base, theirs, ours)[0])
    assert {*ours, *theirs} - set(base) <= {*merged, *(line for versions in disputed for line in versions)}
    assert not (set(base) - set(ours) | set(base) - set(theirs)) & set(merged)


def test_a_formatter_changes_no_line():
    line = make_line("abcdef0123456789", "The pool has 4 workers", "pitfall", ["a.py::POOL"])
    wrapped = parse_line("*  \\[ABCDEF0123456789\\] The pool has\n   4 workers (Pitfall; `a.py::POOL`)  ")
    assert wrapped.id == line.id and wrapped.same_as(line)


EXAMPLE = "<!-- gitmem:begin -->\n- An example\n<!-- gitmem:end -->\n"
REAL = "<!-- gitmem:begin -->\n- A fact\n<!-- gitmem:end -->\n"


@pytest.mark.parametrize(
    "fenced",
    [
        f"```markdown\n{EXAMPLE}```\n",
        f"\ufeff~~~\n{EXAMPLE}~~~~\n".replace("\n", "\r\n"),
        f"````\n```\n{EXAMPLE}```\n````\n",
        "1. Start it with\n   ```\n   <!-- gitmem:begin -->\n   ```\n",
    ],
)
def test_markers_in_a_code_fence_are_an_example(fenced):
    assert parse(fenced) is None and not opens_section(fenced)
    assert without_section(fenced) == fenced
    for text in (fenced + REAL, REAL + fenced):
        assert [line.text for line in parse(text).lines] == ["A fact"]
        assert parse(text).render() == text


@pytest.mark.parametrize(
    "text",
    [
        f"```\nnever closed\n{REAL}",
        f"```a``` is a span\n{REAL}```\n",
        REAL.replace("- A", "```\n- A") + "```\n",
    ],
)
def test_a_stray_fence_does_not_hide_the_section(text):
    assert [line.text for line in parse(text).lines] == ["A fact"]
