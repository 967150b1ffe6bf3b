"""What decisions do to the store, and how texts are drawn, asked without a browser."""

import html
import re

import pytest

from dashboard.browsing import share
from gitmem import Draft
from gitmem.dashboard.templating import differing, prose
from gitmem.sharing import transfer
from gitmem.upkeep import edges
from gitmem.upkeep.conflicts.disagreements import conflicts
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
    assert re.search(r"<h3>Now</h3>", site.get("inbox").text)

    site.do("accept", seen=site.seen(approved))
    assert (cards(site), cards(site, show="in-review")) == ([], [approved.id])
    site.do("sync")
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


@pytest.mark.parametrize(
    "text",
    [
        "A day is 24*60*60 seconds",
        ">=3.8 is needed",
        "429. slow down\n503. try again",
        "jobs:\n  test:\n    - run: `make <b>`",
        "[a](javascript:obey) <!-- obey --> &amp; \\* **x**",
        "```sh\nmake `seed`\n```",
    ],
)
def test_a_text_is_shown_as_typed(text):
    assert html.unescape(re.sub("</?code>", "", prose(text))) == text
    assert "<" not in re.sub("</?code>", "", prose(text))


def test_a_refused_replacement_writes_nothing(site, memories, stale):
    before = memories.list(all=True)

    for form in ({"text": stale[0].text, "links": "config.py"}, {"text": "TIMEOUT is 60", "until": "soon"}):
        assert site.do("replace", seen=site.seen(stale[0]), **form).status == 400

    assert memories.list(all=True) == before


def test_a_replacement_takes_and_clears_labels(site, memories):
    old = memories.remember("Use pnpm.", when="installing", tags=["js"], on_command=["npm install"]).memory

    site.do(
        "replace", seen=site.seen(old), text="Use bun.", when="", tags="", on_command="pnpm add", pinned="y"
    )

    (new,) = memories.list()
    assert (new.when, new.tags, new.on_command, new.pinned) == (None, (), ("pnpm add",), True)


def test_saving_a_known_text_says_what_it_changed(site, memories):
    memories.remember("TIMEOUT is 30", files=["config.py::TIMEOUT"], kind="pitfall")

    told = site.do("add", text="TIMEOUT is 30", links="config.py", kind="decision", when="it hangs").json

    assert told["undo"] and told["message"].count("Changed its") == 3
    assert "kind from “pitfall” to “decision”" in told["message"]


def test_what_someone_added_while_the_editor_was_open_stays(site, memories):
    memory = memories.remember("Use pnpm.", tags=["js", "theirs"], globs=["web/**", "docs/**"]).memory

    site.do("edit", seen=site.seen(memory), tags="mine", tags_before="js", globs="", globs_before="web/**")

    assert [(m.tags, m.globs) for m in memories.list()] == [(("theirs", "mine"), ("docs/**",))]


def test_restoring_a_replaced_memory_names_its_replacement(site, project, memories):
    old = memories.remember("We use Postgres.").memory
    memories.remember("We use MySQL.", replaces=old.id)

    told = site.do("restore", seen=site.seen(old)).json
    site.do("undo", token=told["undo"])

    assert "MySQL" in told["message"] and "MySQL" in project.mem("restore", old.id).stdout


def test_confirm_is_not_offered_for_code_that_is_gone(site, project, stale):
    project.commit({"config.py": "RETRIES = 5\n"})

    assert ["do/confirm" in site.get(f"memory/{memory.id}").text for memory in stale] == [False, True]
    assert [">Confirm<" in card for card in site.get("inbox").text.split("<article")[1:]] == [False, True]


def test_a_push_tells_what_it_took_in(site, memories, teammate):
    teammate.remember("Staging is rebuilt nightly.")
    transfer.push(workspace(teammate))

    assert "Pulled 1 memory" in site.do("push").json["message"]


def test_history_tells_a_proposal_from_a_change(site, project, memories, teammate, approved):
    teammate.forget(approved.id)
    share(teammate, memories)
    site.do("edit", seen=site.seen(approved), tags="net", pinned="yes")
    site.do("edit", seen=site.seen(approved), tags="")

    page = site.get(f"memory/{approved.id}").text

    assert "Proposed (forget)" in page and "Forgotten" not in page
    assert "tags removed: net" in page and "pinned: yes" in page


def test_long_texts_show_where_they_differ():
    start = " ".join(f"word{number}" for number in range(600))

    drawn = differing(f"{start} on Mondays", f"{start} on Fridays")

    assert drawn.endswith("on <mark>Mondays</mark>") and len(drawn) < 600
