import re
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gitmem.freshness.mentions import FileIndex
from gitmem.markdown import frontmatter
from gitmem.markdown.note import Note
from gitmem.util.errors import InputError


def read(markdown, title=""):
    return Note(f"{title or 'AGENTS'}.md", markdown, lambda text: "a secret" if "hunter2" in text else None)


def texts(markdown, title=""):
    return [item.text for item in read(markdown, title).facts]


def test_each_rule_keeps_its_headings_but_not_the_file_title():
    note = "# CLAUDE.md\n## Billing\n### Refunds\n- Round half to even.\n- Never refund twice.\n"
    assert texts(note) == ["Billing > Refunds: Round half to even.", "Billing > Refunds: Never refund twice."]


def test_an_instruction_files_own_title_yields_to_its_headings():
    note = "# Working on Shop\nIt sells tickets to concerts.\n## Style\nUse tabs in Makefiles.\n"
    assert texts(note) == ["Working on Shop: It sells tickets to concerts.", "Style: Use tabs in Makefiles."]
    assert texts(note, title="shop")[1] == "Working on Shop > Style: Use tabs in Makefiles."


def test_an_item_keeps_its_children_and_code():
    note = "- Seed first:\n  - users\n  - orders\n\n  ```sh\n  make seed\n  ```\n- Use tabs in Makefiles.\n"
    assert texts(note) == [
        "Seed first:\n- users\n- orders\n```sh\nmake seed\n```",
        "Use tabs in Makefiles.",
    ]


def test_code_under_the_last_item_stays_with_it():
    note = "- Keep commits small.\n- To reset the data, run:\n```sh\nmake reset\n```\n"
    assert texts(note)[1] == "To reset the data, run:\n```sh\nmake reset\n```"


def test_a_lead_in_is_repeated_for_each_item():
    note = "In migrations:\n- Never drop a column in use.\n- Add every index concurrently, always.\n"
    assert texts(note) == [
        "In migrations: Never drop a column in use.",
        "In migrations: Add every index concurrently, always.",
    ]


@pytest.mark.parametrize(
    "note",
    [
        "1. Tag the commit on main.\n2. Wait for the build to pass.\n3. Publish the draft.",
        "We support:\n- Linux\n- macOS",
        "Look up things like:\n- The provider's own API docs\n- Earlier issues about the bug",
        "The cache is keyed by tenant.\n\nThis is why tests must set one.",
        "The cache is keyed by tenant.\n\nThe admin pages never use this cache, for safety.",
        "| Port | Use |\n| --- | --- |\n| 80 | web |",
    ],
)
def test_what_only_makes_sense_together_stays_together(note):
    assert texts(note) == [note.replace("\n\n", "\n")]


def test_numbered_rules_are_separate_facts():
    assert len(texts("## Rules\n1. Never force-push to main.\n2. Keep the lock file current.\n")) == 2


def test_each_row_of_a_long_table_has_the_header():
    rows = "".join(f"| E{n} | The error number {n} means a great deal |\n" for n in range(40))
    found = texts(f"| Code | Meaning |\n|---|---|\n{rows}")
    assert len(found) == 40
    assert all(text.startswith("| Code | Meaning |") for text in found)


def test_huge_code_is_cut_into_fenced_parts():
    found = texts("## Layout\n```\n" + "".join(f"folder{n}/  holds things\n" for n in range(2000)) + "```\n")
    assert all(
        text.startswith("Layout:\n```\n") and text.endswith("```") and len(text) < 5000 for text in found
    )
    assert sum(text.count("holds things") for text in found) == 2000


def test_a_long_item_is_cut_and_names_its_topic():
    children = "".join(f"  - Child rule number {n} has rather a lot to say about it.\n" for n in range(30))
    found = texts(f"- **Caching.** It matters a great deal here.\n{children}- Keep commits small.\n")
    assert all("Caching" in text for text in found if "Child" in text)
    assert max(map(len, found)) < 200


@pytest.mark.parametrize(
    "heading",
    [
        "See [the guide: part 1. Caching](docs/guide.md)",
        "Set `cache: true` first",
        "Read [v2.0](https://example.com/v2)",
        "2. **Caching**",
        "**Caching** and **locks**",
        "Files under src/*",
    ],
)
def test_a_heading_keeps_its_markup_whole(heading):
    assert texts(f"## {heading}:\nNever cache a failed call.\n") == [f"{heading}: Never cache a failed call."]
    if "*" not in heading:
        children = "  - A child rule has rather a lot to say about it.\n" * 30
        assert texts(f"- {heading}. It matters here.\n{children}")[-1].startswith(f"{heading}: A child")


@pytest.mark.parametrize(
    "note",
    [
        "Use tabs in Makefiles\nKeep all commits small\nNever push to main\n",
        '{"rules": ["Use tabs in Makefiles", "Keep all commits small", "Never push to main"]}',
        'rules = [\n  "Use tabs in Makefiles",\n  "Keep all commits small",\n  "Never push to main",\n]\n',
        "-\xa0Use tabs in Makefiles\n-\xa0Keep all commits small\n-\xa0Never\xa0push to main\n",
        "<rules>\n- Use tabs in Makefiles\n- Keep all commits small\n- Never push to main\n</rules>\n",
        "# Use tabs in Makefiles\n# Keep all commits small\n# Never push to main\n",
    ],
)
def test_rules_in_other_shapes(note):
    assert [text.removeprefix("rules: ") for text in texts(note)] == [
        "Use tabs in Makefiles",
        "Keep all commits small",
        "Never push to main",
    ]


def test_what_is_no_fact_is_reported_with_its_line():
    note = read("@docs/more.md\n\n<!-- hidden\nremark -->\n\n- [Setup](#setup)\n\nDeploys need the VPN.\n")
    assert [(item.text, item.line) for item in note.facts] == [("Deploys need the VPN.", 8)]
    assert [skipped.line for skipped in note.left_out] == [1, 3, 6]
    assert note.includes == ["docs/more.md"]


def test_a_secret_step_or_heading_spares_the_rest():
    note = read("# Login hunter2\n1. Open the console.\n2. Type hunter2.\n3. Pick the region.\n")
    assert [item.text for item in note.facts] == ["1. Open the console.\n3. Pick the region."]
    assert len(note.left_out) == 2
    assert "hunter2" not in repr((note.facts, note.left_out))


def test_an_auto_memory_file_is_one_fact():
    note = "---\nname: db\ndescription: Tests use a real database\nmetadata:\n  type: feedback\n---\n"
    found = read(note + "Do not mock it.\n\n**Why:** a mock hid a bad migration.\n")
    (item,) = found.facts
    assert item.text == "Tests use a real database: Do not mock it.\n**Why:** a mock hid a bad migration."
    assert found.kind_of(item, ()) == "rule"


@pytest.mark.parametrize(
    ("header", "globs"),
    [
        ("globs: **/*.{ts,tsx}, lib/**", ("**/*.{ts,tsx}", "lib/**")),
        ("description: Use when: styling\nglobs: *.css", ("*.css",)),
        ('paths: ["a/**", "b/**"]', ("a/**", "b/**")),
        ("paths:\n  - **/*.go", ("**/*.go",)),
        ("ApplyTo: '**/*.cs,**/*.fs'", ("**/*.cs", "**/*.fs")),
        ("globs: *.py\nalwaysApply: true", ()),
        ("globs:", ()),
        ("globs: [*.ts, *.tsx]", ("*.ts", "*.tsx")),
        ("inclusion: fileMatch\nfileMatchPattern: 'app/**|*.@(ts|js)'", ("app/**", "*.@(ts|js)")),
        ('inclusion: fileMatch\nfileMatchPattern: ["a/**", "b/**"]', ("a/**", "b/**")),
        ("inclusion: always\nfileMatchPattern: app/**", ()),
    ],
)
def test_globs_as_each_tool_writes_them(header, globs):
    assert read(f"---\n{header}\n---\nKeep functions short.\n").globs == globs


@pytest.mark.parametrize("note", ["---\ntags: [a\n---\nText\n", "---\ntags: a\nText\n"])
def test_broken_front_matter_is_named(note):
    with pytest.raises(InputError, match="front matter"):
        read(note)


@pytest.mark.parametrize(
    "value",
    ["Setup: the basics", "[WIP] Setup", '"Setup" in short', "@team's setup", "`make` first", "C# tip #1"],
)
def test_front_matter_that_people_mean_as_text(value):
    header = f"title: {value}\nsummary: {value}\nmetadata:\n  about: {value}\ntags: [a, b]  # two"
    note = read(f"---\n{header}\ndescription: one\n  two\n---\nRun it twice a day.\n")
    assert [fact.text for fact in note.facts] == [f"{value}: Run it twice a day."]
    assert (note.tags, note.front.text("description")) == (("a", "b"), "one two")


ADR = "# 3. Use Redis\n\n{}\n\n## Decision\n\nWe keep sessions in Redis.\n"


@pytest.mark.parametrize(
    "note",
    [
        ADR.format("## Status\n\nSuperseded by [4](4.md)"),
        ADR.format("## Status\n\nAccepted\n\nSuperceded by [4](4.md)"),
        ADR.format("## Status: Rejected"),
        ADR.format("* Date: 2024-01-02\n* Status: deprecated"),
        ADR.format("**Status:** ~~Accepted~~ REJECTED"),
        ADR.format("| Field | Value |\n|---|---|\n| **Status** | Superseded |"),
        "---\nstatus: superseded by ADR-0004\ndescription: Redis\n---\n" + ADR.format(""),
    ],
)
def test_a_decision_that_no_longer_stands_is_left_out(note):
    assert texts(note) == []
    assert "its status is" in read(note).left_out[0].reason


@pytest.mark.parametrize("status", ["Accepted", "Accepted. Supersedes 2", "Partially superseded by 4"])
def test_a_decision_that_stands_is_read(status):
    assert "Redis." in texts(ADR.format(f"## Status\n\n{status}"))[-1]


def test_a_status_concerns_only_its_own_decision():
    log = "# Log\n## ADR 1\nStatus: rejected\n\nWe use Redis for it.\n## ADR 2\nWe use Postgres for it.\n"
    assert texts(log) == ["ADR 2: We use Postgres for it."]
    assert texts("## Old API\nStatus: deprecated, so never call it.\n") != []


def test_claude_mems_log_is_left_out():
    log = "<claude-mem-context>\n# Recent Activity\n\n*No recent activity*\n</claude-mem-context>"
    assert texts(f"Deploys need the VPN.\n\n{log}\n\nKeep commits small.\n") == [
        "Deploys need the VPN.",
        "Keep commits small.",
    ]
    assert "No recent" in texts(f"It writes this:\n```\n{log}\n```\n")[0]


def test_a_rule_on_top_is_not_front_matter():
    assert texts("---\n\nDeploys need the VPN.\n\n---\n") == ["Deploys need the VPN."]


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("See `src/app.py`, then ./Makefile.", ("src/app.py", "Makefile")),
        ("Retries live in worker.py:12 and [the guide](guide.md#top).", ("src/worker.py", "docs/guide.md")),
        ("Each package has an `index.ts`; match `*.py`.", ()),
        ("Read https://example.com/src/app.py", ()),
        ("```sh\npython worker.py && sh src/app.py\n```", ("src/app.py",)),
        ("配置在src/app.py中", ("src/app.py",)),
    ],
)
def test_named_files(text, files):
    index = FileIndex(
        ["src/app.py", "src/worker.py", "docs/guide.md", "a/index.ts", "b/index.ts", "Makefile"]
    )
    assert index.named_in(text, "docs/note.md") == files


OPENINGS = ["", "", "- ", "  - ", "1. ", "2. ", "# ", "### ", "> ", "    ", "This ", "**", "| "]
ENDINGS = ["", ":", ".", "**", " |", "\n", "\n```", "\n---", "\n|---|---|", " long" * 300, "\n<tag>", "\n-"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(ENDINGS)), max_size=12))
def test_no_word_is_lost(shapes):
    note = "\n".join(f"{start}word{n}x{end}" for n, (start, end) in enumerate(shapes))
    titles = [skip.text for skip in read(note).left_out if "title" in skip.reason]
    found = " ".join(texts(note) + titles)
    assert [word for word in re.findall(r"word\d+x", note) if word not in found] == []


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(ENDINGS)), max_size=8), st.integers(1, 3)
)
def test_empty_lines_around_a_note_only_move_its_line_numbers(shapes, gap):
    note = "\n".join(f"{start}word{n}x{end}" for n, (start, end) in enumerate(shapes)) + "\n"
    moved = [(item.text, item.line - gap) for item in read("\n" * gap + note + "\n" * gap).facts]
    assert moved == [(item.text, item.line) for item in read(note).facts]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("#-*>`|:<!@[]() \t\n1.a\x00\u2028", max_size=60))
@example(">\t")
def test_any_text_gives_facts_that_are_not_empty_or_a_named_refusal(note):
    with suppress(InputError):
        assert all(text.strip() for text in texts(note))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("-:[]{}*&'\" \nglobs,a", max_size=30))
def test_any_front_matter_is_read_or_refused(header):
    try:
        front, body = frontmatter.separate(f"---\nglobs: {header}\n---\nText")
    except InputError:
        return
    assert body.endswith("Text")
    assert all(isinstance(glob, str) and glob for glob in front.globs)


@pytest.mark.parametrize(
    "note", ["".join(f"{'  ' * n}- word{n}x\n" for n in range(40)), ">" * 40 + " word39x"]
)
def test_nesting_deeper_than_the_parser_goes_is_kept(note):
    assert "word39x" in " ".join(texts(note))
