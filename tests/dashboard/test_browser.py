"""Each flow in a real browser, with its result checked in the store."""

import os

import pytest
from playwright.sync_api import expect

from dashboard.browsing import click, press, told
from gitmem import Draft
from gitmem.collections import archive
from gitmem.collections.lab import recording
from gitmem.sharing import projects, transfer
from gitmem.upkeep import edges
from gitmem.upkeep.thinking import proposals
from support import Project, workspace

MARKUP = """<img src=x onerror="document.title='ran'">'"></textarea>{{ 7*7 }}"""


def freshness_by_text(memories):
    return {memory.text: memory.freshness for memory in memories.list()}


def test_the_inbox_shows_then_and_now_and_a_key_confirms(visit, memories, stale):
    page = visit()
    card = page.get_by_role("article").first

    expect(card.locator(".changed .then")).to_contain_text("TIMEOUT = 30")
    expect(card.locator(".changed .now .number.differs")).to_have_text("60")
    expect(card.locator(".commit")).to_contain_text("Be more patient")

    page.keyboard.press("j")
    press(page, "c", "Confirmed")
    assert freshness_by_text(memories) == {"TIMEOUT is 30": "stale", "RETRIES is 3": "fresh"}
    press(page, "d", "Discarded")
    assert freshness_by_text(memories) == {"RETRIES is 3": "fresh"}
    expect(page.get_by_text("Nothing here needs a decision")).to_be_visible()

    press(page, "u", "Undone")
    press(page, "u", "Undone")
    expect(page.get_by_role("article")).to_have_count(2)
    assert len(memories.check()) == 2
    assert [change.action for change in memories.explain(stale[1].id).history] == [
        "remember",
        "confirm",
        "undo",
    ]


@pytest.mark.parametrize(("key", "did"), [("e", "Edited"), ("r", "Replaced")])
def test_a_stale_memory_is_reworded_and_that_is_undone(visit, memories, stale, key, did):
    page = visit()

    page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("TIMEOUT = 60")
    expect(page.get_by_label("Text", exact=True)).to_be_focused()
    page.get_by_label("Text", exact=True).fill("TIMEOUT is 60, déjà")
    press(page, "Control+Enter", did)
    (new,) = memories.list(tags=["network"])
    assert (new.text, new.freshness, new.id == stale[0].id) == ("TIMEOUT is 60, déjà", "fresh", key == "e")

    click(page, "Undo", "Undone")
    assert freshness_by_text(memories) == {"TIMEOUT is 30": "stale", "RETRIES is 3": "stale"}


def test_many_are_decided_at_once(visit, memories, stale):
    page = visit()

    page.get_by_label("Select the page").check()
    page.get_by_role("group", name="Selected memories").get_by_role("button", name="Confirm").click()
    told(page, "Confirmed 2 memories")
    assert memories.check() == []

    press(page, "u", "Undone")
    expect(page.get_by_role("article")).to_have_count(2)
    for key in "xjx":
        page.keyboard.press(key)
    press(page, "d", "Discarded 2 memories")
    assert memories.list() == []


def test_a_change_made_elsewhere_appears_and_refuses_an_edit_begun_before(visit, project, memories):
    memory = memories.remember("TIMEOUT is 30", files=["config.py::TIMEOUT"]).memory
    page = visit()
    project.write({"config.py": "TIMEOUT = 60\n"})
    expect(page.get_by_role("article")).to_contain_text("uncommitted")

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Text", exact=True).fill("My wording")
    memories.edit(memory.id, "Their wording: TIMEOUT is 60")
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Their wording")
    expect(page.get_by_label("Text", exact=True)).to_have_value("My wording")
    assert list(freshness_by_text(memories)) == ["Their wording: TIMEOUT is 60"]


def test_browsing_searches_filters_and_pages_at_addresses_that_reload(visit, memories, stale):
    memories.remember_batch([Draft(f"Invoice template {number} is blue") for number in range(31)])
    vpn = memories.remember("Deploys need the VPN.", kind="workflow").memory
    page = visit()
    rows = page.locator(".row")

    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(rows).to_have_count(30)
    page.get_by_role("link", name="Next").click()
    expect(rows).to_have_count(4)

    page.get_by_role("link", name="config.py 2").click()
    page.get_by_role("link", name="network 1").click()
    page.wait_for_url("**tag=network")
    page.reload()
    expect(rows).to_contain_text(["TIMEOUT is 30"])
    expect(rows).to_have_count(1)

    visit("browse").get_by_role("searchbox").press_sequentially("depl")
    expect(rows.first).to_contain_text("Deploys")
    page.wait_for_url("**q=depl")
    page.reload()
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(f"**/memory/{vpn.id}")


def test_a_memory_is_added_and_a_mistake_loses_nothing(visit, memories):
    page = visit()

    page.keyboard.press("n")
    page.get_by_label("Text", exact=True).fill("TIMEOUT is 30")
    page.get_by_label("Links").fill("confg.py")
    page.get_by_label("Kind").select_option("pitfall")
    page.get_by_label("Scope").select_option("private")
    page.get_by_label("Tags").fill("Network, slow,")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("confg.py")
    page.get_by_label("Links").fill("config.py::TIMEOUT")
    click(page, "Save", "Saved")

    (saved,) = memories.list()
    assert (saved.kind, saved.scope, saved.tags, saved.freshness) == (
        "pitfall",
        "private",
        ("network", "slow"),
        "fresh",
    )
    assert page.url.endswith(saved.id)


def test_a_memorys_page_leads_along_its_chain_and_its_graph(visit, memories, stale):
    new = memories.remember("TIMEOUT is 60", replaces=stale[0].id).memory
    edges.link(workspace(memories), stale[1].id, "depends-on", new.id)
    page = visit(f"memory/{new.id}")

    expect(page.get_by_role("list", name="Replacement chain")).to_contain_text("TIMEOUT is 30")
    expect(page.get_by_role("list", name="History")).to_contain_text("Saved")
    neighbours = page.get_by_role("group", name="Neighbours")
    expect(neighbours).to_contain_text("depends on")
    neighbours.get_by_role("link", name="TIMEOUT is 30").click()
    page.wait_for_url(f"**/{stale[0].id}")
    click(page, "Restore", "Restored")

    assert memories.show(stale[0].id)[0].state == "active"


def test_memories_are_pushed_and_pulled_and_a_conflict_is_settled(visit, memories, teammate):
    memory = memories.remember("Deploys run on Mondays.").memory
    page = visit("overview")
    expect(page.get_by_text("1 memory not pushed")).to_be_visible()

    click(page, "Push", "Pushed 1 memory")
    expect(page.get_by_text("Everything is pushed")).to_be_visible()
    transfer.pull(workspace(teammate))
    teammate.edit(memory.id, "Deploys run on Tuesdays.")
    transfer.push(workspace(teammate))
    memories.edit(memory.id, "Deploys run on Fridays.")
    click(page, "Pull", "Pulled 1 memory")

    visit().locator(".sides section", has_text="Tuesdays").get_by_role("button", name="Keep this").click()
    told(page, "Settled")
    assert [(each.text, each.conflicts) for each in memories.list()] == [("Deploys run on Tuesdays.", ())]


def test_review_runs_from_sync_to_a_rejected_change(visit, project, memories, teammate):
    ours = memories.remember("Deploys run on Mondays.").memory
    page = visit("overview")
    click(page, "Start review", ".gitmem")

    project.commit()
    project.git("push", "-q")
    transfer.push(workspace(memories))
    transfer.pull(workspace(teammate))
    teammate.edit(ours.id, "Deploys run whenever.")
    teammate.remember("Staging is rebuilt nightly.")
    transfer.push(workspace(teammate))
    transfer.pull(workspace(memories))

    expect(visit().get_by_role("article").first).to_contain_text("whenever")
    press(page, "d", "Rejected")
    assert [memory for memory in memories.list() if memory.proposed] == []
    press(page, "a", "Accepted")
    click(visit("overview"), "Sync", ".gitmem")
    files = "".join(path.read_text() for path in project.root.glob(".gitmem/*"))
    assert "Mondays" in files and "nightly" in files and "whenever" not in files


def test_a_contradiction_and_a_models_proposal_are_decided(visit, memories):
    old, new = memories.remember_batch([Draft("We use Postgres."), Draft("We use MySQL.")])
    edges.link(workspace(memories), new.id, "contradicts", old.id)
    proposals.propose(
        workspace(memories), "distill", [new.id], {"pattern": "We favour relational stores."}, model="local"
    )
    page = visit()

    press(page, "2", "Settled")
    press(page, "d", "Rejected")
    assert proposals.inbox(workspace(memories)) == []
    press(page, "u", "Undone")
    press(page, "a", "Accepted")

    assert set(freshness_by_text(memories)) == {"We use MySQL.", "We favour relational stores."}


def test_a_project_is_found_added_opened_and_removed(visit, tmp_path):
    other = Project.create(tmp_path / "deep" / "other")
    other.open().remember("The other one has a fact.")
    page = visit()

    page.keyboard.type("gp")
    page.get_by_role("button", name="Find").click()
    page.wait_for_url("**in=*")
    click(page, "Add other", "Added other")
    assert [each.path for each in projects.listed()] == [other.root]

    page.get_by_role("link", name="other", exact=True).click()
    page.get_by_role("link", name="Browse 1 memory").click()
    expect(page.get_by_text("The other one has a fact.")).to_be_visible()

    page.get_by_role("link", name="Projects").click()
    page.wait_for_url("**/projects?*")
    click(page, "Remove other", "Removed other")
    assert projects.listed() == [] and len(other.open().list()) == 1


def test_the_archive_is_searched_and_a_series_is_plotted(visit, memories):
    for text in ("Stemming helps short queries.", "Cookies ignore ports."):
        archive.add(workspace(memories), text, source="https://example.com/paper", evidence="abstract")
    recording.start(
        workspace(memories), "cache/size", recording.Design(question="Does it help?", criterion="under 50 ms")
    )
    recording.measure(workspace(memories), "cache/size", table="size,p95 (ms)\n1,70\n2,55\n4,45\n")
    page = visit()

    page.get_by_role("link", name="Archive").click()
    page.wait_for_url("**/archive")
    page.get_by_role("searchbox").fill("stemm")
    expect(page.locator(".row").first).to_contain_text("Stemming")
    page.get_by_role("link", name="Stemming").click()
    page.wait_for_url("**/memory/*")
    press(page, "d", "Discarded")
    assert [entry.text for entry in archive.listed(workspace(memories))] == ["Cookies ignore ports."]

    page.get_by_role("link", name="Lab").click()
    page.get_by_role("link", name="cache/size").click()
    page.get_by_role("link", name="size", exact=True).click()
    expect(page.get_by_role("img", name="p95 (ms) by size").locator("circle")).to_have_count(3)


@pytest.mark.skipif(os.name == "nt", reason="needs markup in a file's name")
def test_on_every_page_text_stays_text_and_labelled_controls_fit_a_narrow_window(visit, project, memories):
    name = "<img src=x>'\".py"
    project.commit({name: f"VALUE = {MARKUP!r}\n", "CLAUDE.md": f"- Never write `{MARKUP}` in a page.\n"})
    text = f"VALUE \u202e is {MARKUP} `{MARKUP}` {'long' * 60}"
    memory = memories.remember(text, files=[name], tags=[MARKUP]).memory
    edges.link(workspace(memories), memory.id, "supports", memories.remember(MARKUP).memory.id)
    project.commit({name: f"VALUE = {MARKUP!r} * 2\n"}, MARKUP)
    archive.add(
        workspace(memories), MARKUP, source=f"https://example.com/{MARKUP.replace(' ', '')}", evidence="full"
    )
    recording.start(
        workspace(memories), "<img>", recording.Design(question=MARKUP, criterion=MARKUP, command=MARKUP)
    )
    recording.measure(workspace(memories), "<img>", ["<img>=3"])
    memories.recall("VALUE", all=False)
    paths = (
        "browse",
        f"memory/{memory.id}",
        "overview",
        "import",
        "archive",
        "lab",
        "lab/series?name=<img>",
        "inbox",
    )
    unlabelled = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea, button, a")]
        .filter((e) => !(e.ariaLabel || (e.matches("button, a") ? e : e.labels[0])?.textContent.trim()))
        .map((e) => e.outerHTML)"""
    too_small = """() => [...document.querySelectorAll("button, .button, select, .tick, nav a")]
        .filter((e) => e.offsetHeight > 0 && e.offsetHeight < 44).map((e) => e.outerHTML)"""
    visit().set_viewport_size({"width": 360, "height": 700})

    for path in paths:
        page = visit(path)
        assert page.locator("img").count() == 0, path
        assert path == "overview" or "<img" in page.locator("main").inner_text(), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate(unlabelled) == [], path
        assert page.evaluate(too_small) == [], path

    expect(page.locator(".card > .text")).to_contain_text("VALUE <U+202E> is")
    page.keyboard.press("e")
    expect(page.get_by_label("Text", exact=True)).to_have_value(text)


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit()
    body = page.locator("body")

    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(21, 22, 26)")
    page.keyboard.press("t")
    page.reload()
    expect(body).to_have_css("background-color", "rgb(252, 252, 253)")
