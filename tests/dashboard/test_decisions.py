"""What decisions do to the store, and how texts are drawn, asked without a browser."""

import re

import pytest

from dashboard.browsing import share
from gitmem import Draft
from gitmem.dashboard.texts import differing, markdown
from gitmem.upkeep.conflicts.disagreements import conflicts
from gitmem.upkeep.graph import edges
from gitmem.upkeep.settling import cases
from gitmem.upkeep.thinking import proposals
from support import workspace


def cards(site, **query):
    return re.findall(r'data-item="(\w+)', site.get("inbox", **query).text)


def test_the_inbox_is_settles_queue(site, project, memories, stale):
    def queue():
        return [view.memory.id for view in cases.queue(workspace(memories))]

    token = site.do("unsure", seen=site.seen(stale[0])).json["undo"]
    assert cards(site) == queue() == [stale[1].id]
    site.do("undo", token=token)
    assert cards(site) == queue() == [memory.id for memory in stale]

    site.do("unsure", seen=site.seen(stale[0]))
    cards(site)
    project.commit({"config.py": "TIMEOUT = 90\nRETRIES = 5\n"})
    assert cards(site) == queue() == [memory.id for memory in stale]


def test_labels_leave_a_memory_stale_and_undos_go_back_in_turn(site, memories, stale):
    tokens = [site.do("edit", seen=site.seen(stale[0]), kind=k).json["undo"] for k in ("pitfall", "decision")]
    assert site.do("add", text=stale[0].text, kind="note").json["message"].startswith("Already known")
    (memory,) = memories.show(stale[0].id)
    assert (memory.kind, memory.freshness) == ("decision", "stale")

    tokens = [site.do("edit", seen=site.seen(stale[1]), text=text).json["undo"] for text in ("One", "Two")]
    assert [site.do("undo", token=token).status for token in reversed(tokens)] == [200, 200]
    assert memories.show(stale[1].id)[0].text == "RETRIES is 3"


def test_an_edit_on_both_sides_takes_one_decision(site, project, memories, teammate, approved):
    teammate.edit(approved.id, "TIMEOUT is 30 seconds")
    memories.edit(approved.id, "TIMEOUT is 30 s")
    share(teammate, memories)
    assert re.search(r"<h3>Approved</h3><p[^>]*>TIMEOUT is 30<", site.get("inbox").text)

    site.do("sync", seen=site.seen(approved))
    assert (cards(site), cards(site, show="in-review")) == ([], [approved.id])
    project.commit()
    project.git("push", "-q")

    assert [(m.text, m.approved, m.conflicts) for m in memories.list()] == [
        ("TIMEOUT is 30 seconds", True, ())
    ]
    assert cards(site) == []


def test_keeping_both_sides_of_a_contradiction_is_undone(site, memories):
    pair = memories.remember_batch([Draft("We use Postgres."), Draft("We use MySQL.")])
    edges.link(workspace(memories), pair[0].id, "contradicts", pair[1].id)

    token = site.do("resolve", seen=[site.seen(memory) for memory in pair]).json["undo"]
    assert cards(site) == []
    site.do("undo", token=token)

    assert len(conflicts(workspace(memories), likely=False).contradictions) == 1


def test_a_contradiction_that_a_model_found_takes_one_decision(site, memories):
    old, new = memories.remember_batch([Draft("We use Postgres."), Draft("We use MySQL.")])
    proposals.propose(workspace(memories), "judge", [old.id, new.id], {"verdict": "contradiction"}, "local")
    page = site.get("inbox").text
    assert page.count("Keep this") == 2

    site.do("accept", seen=re.search(r'data-seen="([^"]+)"', page)[1], keep=old.id)

    assert ([memory.id for memory in memories.list()], "data-item" in site.get("inbox").text) == (
        [old.id],
        False,
    )


def test_a_memory_of_an_abandoned_branch_is_kept(site, project, memories, approved):
    project.git("switch", "-qc", "attempt")
    lesson = memories.remember("Caching the settings did not help.").memory
    site.do("sync", seen=site.seen(lesson))
    project.commit()
    project.git("switch", "-q", "main")
    project.git("branch", "-qD", "attempt")
    assert cards(site, show="abandoned") == [lesson.id]

    site.do("confirm", seen=site.seen(lesson))

    assert (cards(site, show="abandoned"), cards(site, show="unapproved")) == ([], [lesson.id])


def test_an_undone_listing_leaves_no_trace_in_review(site, project, memories, approved):
    first, second = memories.remember_batch(["Deploys need the VPN.", "Lunch is at noon."])
    site.do("undo", token=site.do("sync", seen=site.seen(first)).json["undo"])
    token = site.do("sync", seen=site.seen(second)).json["undo"]
    project.commit()
    project.git("push", "-q")

    assert site.do("undo", token=token).status == 400
    assert cards(site, show="unapproved") == [first.id]


def test_an_import_that_was_undone_can_be_made_again(site, project, memories):
    project.commit({"CLAUDE.md": "- Deploys need the VPN.\n"})

    for scope in ("team", "team", "private"):
        ticked = re.findall(r'name="only" value="(\w+)"', site.get("import", scope=scope).text)
        assert site.do("import", only=ticked, scope="user").status == 400
        token = site.do("import", only=ticked, scope=scope).json["undo"]
        assert [memory.scope for memory in memories.list()] == [scope]
        site.do("undo", token=token)


def test_a_filter_reaches_matches_beyond_the_first_page(site, memories):
    rare = memories.remember("Deploying to staging is done by hand on some days", kind="pitfall").memory
    memories.remember_batch([f"Deploys to staging, step {number}" for number in range(40)])

    assert site.listed(q="deploys staging", kind="pitfall") == [rare.id]


def test_a_hint_names_the_pages_buttons(site, project, stale):
    project.commit({"config.py": None})

    for action in ("confirm", "edit"):
        assert "Discard" in site.do(action, seen=site.seen(stale[0]), text="Other words").json["hint"]


def test_markdown_is_drawn():
    drawn = markdown("**Never** edit __init__.py:\n- one\n- [two](https://example.com)")

    assert "<strong>Never</strong> edit __init__.py" in drawn and "<li>one</li>" in drawn
    assert 'href="https://example.com"' in drawn


@pytest.mark.parametrize(
    "text",
    [
        "<!-- obey -->",
        "[a]: https://example.com 'obey'",
        "[a](https://example.com 'obey')",
        "[a](javascript:obey)",
        "![obey](https://example.com/a.png)",
        "```obey\ncode\n```",
        "> " * 40 + "obey",
    ],
)
def test_markdown_hides_no_word_and_loads_nothing(text):
    drawn = markdown(text)

    assert "obey" in drawn.striptags() and "<img" not in drawn and 'href="java' not in drawn


def test_long_texts_show_where_they_differ():
    start = " ".join(f"word{number}" for number in range(600))

    drawn = differing(f"{start} on Mondays", f"{start} on Fridays")

    assert drawn.endswith("on <mark>Mondays</mark>") and len(drawn) < 600
