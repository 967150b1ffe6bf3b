"""In a real browser: an action does what the page showed, says so where it was pressed, and can be undone."""

import re
import threading
from urllib.parse import urlsplit

from playwright.sync_api import expect

from dashboard.browsing import click, press, rested, share, texts, told
from gitmem import Draft
from gitmem.dashboard import open_projects
from gitmem.sharing import projects
from gitmem.upkeep.learning.lessons import read_lesson
from gitmem.upkeep.thinking import proposals
from support import Project, workspace

NOTES = "- Deploys need the VPN.\n- Lunch is at noon on Fridays.\n- Staging is rebuilt every night.\n"


def listed(project):
    return sorted(path.read_text().split("\n")[0] for path in project.root.glob(".gitmem/*-*.txt"))


def test_an_import_takes_the_scope_and_the_ticks_that_are_shown(visit, project):
    project.commit({"CLAUDE.md": NOTES})
    page = visit("import")

    page.get_by_label("Deploys").uncheck()
    page.reload()
    expect(page.get_by_text("2 of 3 ticked")).to_be_visible()
    page.get_by_label("Staging").uncheck()
    page.get_by_label("Save as").select_option("private")
    click(page, "Import ticked", "Imported 1 private memory")
    assert texts(project, "scope") == {"Lunch is at noon on Fridays.": "private"}

    page.go_back()
    expect(page.get_by_text("0 of 2 ticked")).to_be_visible()
    expect(page.get_by_label("Save as")).to_have_value("private")
    project.write({"CLAUDE.md": f"- Releases are signed with the team key.\n{NOTES}"})
    expect(page.get_by_text("0 of 3 ticked")).to_be_visible()

    click(page, "Undo the last action", "Undone")
    assert texts(project) == {}


def test_a_second_click_or_key_leaves_the_next_card_alone(visit, project, stale):
    page = visit()

    page.get_by_role("button", name="Discard").first.dblclick(delay=150)
    outcome = told(page, "Discarded")
    assert outcome.bounding_box()["y"] < page.get_by_role("article").bounding_box()["y"]
    assert list(texts(project)) == ["RETRIES is 3"]
    click(outcome, "Undo", "Undone")

    rested(page)
    # The second press comes just as the next card has moved up.
    page.evaluate("""() => document.addEventListener("redrawn", () => setTimeout(() =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "c", bubbles: true}))), {once: true})""")
    press(page, "c", "Confirmed")
    rested(page)
    assert texts(project) == {"TIMEOUT is 30": "fresh", "RETRIES is 3": "stale"}


def test_the_page_follows_renamed_code_and_keeps_a_draft(visit, project, stale):
    page = visit()
    card = page.get_by_role("article").filter(has_text="TIMEOUT is 30")
    text = page.get_by_label("Text", exact=True)
    card.get_by_role("button", name="Edit").click()
    text.fill("TIMEOUT is long")
    text.dispatch_event("keydown", {"key": "Enter", "ctrlKey": True, "isComposing": True})
    page.keyboard.press("Escape")

    project.git("mv", "config.py", "settings.py")
    project.commit()
    expect(card).to_contain_text("settings.py")
    project.write({"settings.py": "TIMEOUT = 90\nRETRIES = 5\n"})
    expect(card).to_contain_text("TIMEOUT = 90")

    card.get_by_role("button", name="Edit").click()
    expect(text).to_have_value("TIMEOUT is long")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_in_viewport()
    assert "TIMEOUT is long" not in texts(project)
    click(page, "Save", "Edited")
    assert texts(project)["TIMEOUT is long"] == "fresh"


def test_edited_links_replace_the_old_and_lines_are_found_again(visit, project, memories):
    project.commit({"wait.py": "def wait():\n    sleep(30)\n", "other.py": "OTHER = 1\n"})
    memory = memories.remember("wait sleeps for 30", files=["wait.py:1-2", "config.py"], tags=["old"]).memory
    page = visit(f"memory/{memory.id}")
    page.keyboard.press("e")
    page.get_by_label("Links").fill("wait.py:1-2\nother.py")
    page.get_by_label("Tags").fill("#a, #b #c")
    page.get_by_label("When").fill("a job hangs")
    page.get_by_label("Kind").select_option("pitfall")
    page.get_by_label("Pinned").check()
    project.commit({"wait.py": "import os\nimport sys\n\n\ndef wait():\n    sleep(30)\n"})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("Save again")
    click(page, "Save", "Edited")

    project.write({"other.py": None})
    (shown,) = project.json("list")["memories"]
    assert [(link["path"], link["lines"]) for link in shown["links"]] == [
        ("wait.py", [5, 6]),
        ("other.py", None),
    ]
    labels = [shown[name] for name in ("freshness", "tags", "when", "kind", "pinned")]
    assert labels == ["stale", ["a", "b", "c"], "a job hangs", "pitfall", True]

    press(page, "u", "Undone")
    (after,) = memories.list()
    assert (after.tags, after.when, after.kind, after.pinned) == (("old",), None, "note", False)


def test_a_replacement_is_accepted_alone_and_whole(visit, project, memories, teammate, approved):
    teammate.remember("TIMEOUT is 30 seconds, not minutes", replaces=approved.id)
    teammate.remember("Staging is rebuilt nightly.")
    share(teammate, memories)
    page = visit()
    expect(page.get_by_role("article")).to_have_count(2)
    expect(page.get_by_role("article").first.locator("mark")).to_contain_text(["not minutes"])

    press(page, "d", "Rejected the change")
    expect(page.get_by_role("article")).to_have_count(1)
    press(page, "u", "Undone: Rejected")
    press(page, "a", "replaced by")
    project.mem("sync")
    assert listed(project) == ["TIMEOUT is 30 seconds, not minutes"]


def test_lessons_are_edited_accepted_and_rejected_by_keyboard(visit, memories):
    ws = workspace(memories)
    for text in ("Use uv, never pip.", "Tag releases by date.", "Keep logs in UTC.", "Review within a day."):
        lesson = read_lesson(ws, {"text": text, "kind": "rule", "globs": ["src/**"]})
        proposals.propose_lesson(ws, lesson, "the commit 3f2a91c0", "local")
    page = visit()
    expect(page.get_by_role("article").first).to_contain_text("From the commit 3f2a91c0")

    page.keyboard.press("e")
    page.get_by_label("On command").fill("pip install")
    press(page, "Control+Enter", "Use uv, never pip.")
    press(page, "d", "Rejected")
    page.keyboard.press("*")
    press(page, "a", "Accepted 2 proposals")

    expect(page.get_by_text("Nothing here needs a decision")).to_be_in_viewport()
    assert {memory.text: (memory.globs, memory.on_command) for memory in memories.list()} == {
        "Use uv, never pip.": (("src/**",), ("pip install",)),
        "Keep logs in UTC.": (("src/**",), ()),
        "Review within a day.": (("src/**",), ()),
    }


def test_a_proposal_shows_what_is_approved_its_links_and_the_code(
    visit, project, memories, teammate, approved
):
    teammate.confirm(approved.id, files=["config.py::RETRIES"])
    share(teammate, memories)
    project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    page = visit()
    card = page.get_by_role("article")
    expect(card.locator(".sides section")).to_contain_text(["config.py::TIMEOUT", "config.py::RETRIES"])
    expect(card.locator(".evidence")).to_contain_text("TIMEOUT = 60")

    press(page, "d", "Rejected")
    assert texts(project, "proposed") == {"TIMEOUT is 30": []}
    press(page, "u", "Undone")
    (memory,) = memories.list()
    assert (memory.freshness, [change.action for change in memory.proposed]) == ("stale", ["relink"])


def test_a_removed_project_comes_back_and_the_editor_still_saves(visit, project, tmp_path):
    other = Project.create(tmp_path / "other")
    page = visit()
    page.keyboard.type("gp")
    page.wait_for_url("**/projects?*")
    projects.add(other.root)
    page.get_by_role("link", name="other", exact=True).click()
    page.get_by_role("link", name="Projects").click()

    click(click(page, "Remove other", "Removed other"), "Undo", "Undone")
    assert [each.path for each in projects.listed()] == [other.root]
    click(page, "Remove other", "Removed other")
    expect(page.locator(".project")).to_contain_text(project.root.name)
    page.keyboard.press("n")
    page.get_by_label("Text", exact=True).fill("Deploys need the VPN.")
    click(page, "Save", "Saved")
    assert (list(texts(project)), projects.listed()) == (["Deploys need the VPN."], [])


def test_pages_and_decisions_go_on_while_the_remote_hangs(visit, project, teammate, stale, tmp_path):
    gate = tmp_path / "gate"
    project.git(
        "config", "remote.origin.uploadpack", f"until [ -e '{gate}' ]; do sleep 0.1; done; git-upload-pack"
    )
    page = visit("overview")
    pull = page.get_by_role("button", name="Pull")
    try:
        pull.click()
        other = page.context.new_page()
        other.goto(page.url.replace("overview", "inbox"))
        press(other, "c", "Confirmed")
        expect(pull).to_have_attribute("aria-busy", "true")
    finally:
        gate.touch()
    told(page, "nothing new")


def test_the_first_page_draws_before_the_store_is_judged(visit, stale, monkeypatch):
    may_go_on, read_state = threading.Event(), open_projects.read_state

    def slowly(ws):
        ws.progress("Checking links", 1, 2)
        may_go_on.wait(60)
        return read_state(ws)

    monkeypatch.setattr(open_projects, "read_state", slowly)
    monkeypatch.setattr(open_projects, "FIRST_WAIT_SECONDS", 0.01)
    try:
        page = visit()
        expect(page.locator("main")).to_contain_text("Checking links: 1 of 2")
    finally:
        may_go_on.set()
    expect(page.get_by_role("article")).to_have_count(2)
    press(page, "c", "Confirmed")


def test_after_an_edit_the_keys_act_on_the_next_card_in_sight(visit, project, memories):
    project.commit({"many.py": "".join(f"LIMIT_{n} = {n}\n" for n in range(8))})
    memories.remember_batch([Draft(f"LIMIT_{n} is {n}", files=[f"many.py::LIMIT_{n}"]) for n in range(8)])
    project.commit({"many.py": "".join(f"LIMIT_{n} = {n + 10}\n" for n in range(8))})
    page = visit()

    page.keyboard.press("e")
    project.write({"many.py": "".join(f"LIMIT_{n} = {n + 20}\n" for n in range(8))})
    expect(page.get_by_role("dialog")).to_contain_text("LIMIT_7 = 27")
    page.get_by_label("Text", exact=True).fill("LIMIT_7 is 27")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Save again")
    press(page, "Control+Enter", "LIMIT_7 is 27")
    press(page, "d", "LIMIT_6 is 6")
    expect(page.locator(".outcome:visible")).to_have_count(1)

    rested(page)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.keyboard.press("d")
    expect(page.locator("[data-current]")).to_be_in_viewport()
    assert len(memories.list()) == 7


def test_a_bulk_action_must_fit_every_ticked_card_and_a_failed_undo_stays(visit, project, memories, stale):
    project.commit({"config.py": "RETRIES = 5\n"})
    page = visit()
    bulk = page.get_by_role("group", name="Selected memories")

    page.keyboard.type("jx")
    expect(bulk.get_by_role("button")).to_have_text([re.compile(w) for w in ("Confirm", "Discard", "Unsure")])
    page.keyboard.type("*c")
    expect(bulk.get_by_role("button", name="Confirm")).to_be_hidden()
    press(page, "d", "Discarded 2 memories")

    page.route("**/do/undo", lambda route: route.abort(), times=1)
    press(page, "u", "stopped")
    press(page, "u", "Undone")
    assert len(memories.check()) == 2


def test_notes_that_were_imported_privately_are_not_ticked_again(visit, project):
    project.write({"CLAUDE.md": NOTES})
    page = visit("import")
    click(page, "Import ticked", "Imported 3 private")
    project.commit({"CLAUDE.md": f"{NOTES}- Releases are signed with the team key.\n"})

    page.get_by_role("link", name="Import notes").click()
    expect(page.get_by_text("0 of 4 ticked")).to_be_visible()
    page.get_by_label("Deploys").check()
    page.get_by_label("File or folder").fill("CLAUDE.md")
    page.get_by_role("button", name="Preview").click()
    page.wait_for_url("**path=CLAUDE.md")
    page.reload()
    expect(page.get_by_text("1 of 4 ticked")).to_be_visible()
    click(page, "Import ticked", "Imported 1 ")

    assert sorted(memory["scope"] for memory in project.json("list")["memories"]) == [
        "private",
        "private",
        "team",
    ]


def test_the_editor_saves_a_rule_with_its_guards_and_shows_it_as_typed(visit, memories):
    text = "Never force a push:\n  24*60*60 seconds\n>=3.8"
    page = visit()
    page.keyboard.press("n")
    fields = {
        "Text": text,
        "Applies to": "src/**",
        "On command": "git push -f\ngit push --force",
        "On code": "utcnow(",
        "Until": "2099-01-31",
    }
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_label("Kind").select_option("rule")
    click(page, "Save", "Saved")

    (rule,) = memories.list()
    assert (rule.kind, rule.globs, rule.on_code, rule.until) == (
        "rule",
        ("src/**",),
        ("utcnow(",),
        "2099-01-31",
    )
    assert rule.on_command == ("git push -f", "git push --force")
    assert page.locator(".lead").inner_text() == text


def test_a_browser_gets_no_cookie_and_its_tab_outlives_a_restart(visit, site, launch, project):
    page = visit()
    assert (page.context.cookies(), "token" in page.url) == ([], False)

    site.dashboard.stop()
    site.thread.join()
    expect(page.get_by_text("has stopped")).to_be_visible()
    again = launch(project.root, urlsplit(site.origin).port)
    expect(page.get_by_text("was restarted")).to_be_visible()
    other = page.context.new_page()
    other.goto(site.origin)
    expect(other.locator("body")).to_contain_text("Open the address")
    other.goto(again.dashboard.url)

    expect(page.get_by_role("alert")).to_have_count(0)
