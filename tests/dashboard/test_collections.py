"""The lab and the archive in a real browser, checked against the command line."""

from playwright.sync_api import expect

from gitmem.collections import archive
from gitmem.collections.lab import recording
from gitmem.sharing.transfer import pull, push
from support import workspace


def test_a_series_shows_the_state_that_lab_list_does(visit, project, memories):
    ws = workspace(memories)
    recording.start(ws, "cache", recording.Design("Does it help?", "p95 under 50 ms"))
    recording.measure(ws, "cache", ["p95=40ms"])
    recording.conclude(ws, "cache", "met")
    page = visit("lab")
    expect(page.locator(".box .badge")).to_have_text("Met")

    recording.measure(ws, "cache", ["p95=70ms"])
    page.reload()

    expect(page.locator(".box .badge")).to_have_text("Running")
    assert project.json("lab", "list")["series"][0]["status"] == "running"


def test_a_private_series_opens_itself_beside_a_teammates_of_its_name(visit, memories, teammate):
    recording.start(workspace(memories), "cache", recording.Design("Mine?"), scope="private")
    recording.start(workspace(teammate), "cache", recording.Design("Theirs?"))
    push(workspace(teammate))
    pull(workspace(memories))
    page = visit("lab")

    for question in ("Mine?", "Theirs?"):
        page.locator(".box", has_text=question).get_by_role("link").click()
        expect(page.locator(".lead")).to_have_text(question)
        page.go_back()


def test_an_entry_is_found_by_any_spelling_and_after_discarding(visit, project, memories):
    ws = workspace(memories)
    paper = archive.add(
        ws, "Late interaction is slow.", source="arXiv:2004.12832", evidence="full", kind="rejected"
    ).memory
    book = archive.add(ws, "Stemming helps.", source="10.1000/182", evidence="full").memory
    spellings = {
        "arxiv.org/pdf/2004.12832v2": paper,
        paper.short_id: paper,
        "https://doi.org/10.1000/182": book,
    }
    page = visit("archive")
    expect(page.locator(".row", has_text=paper.text).locator(".badge")).to_have_text("Rejected")

    for query, entry in spellings.items():
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".row-text")).to_have_text([entry.text])

    project.mem("forget", book.id)
    page.reload()
    page.get_by_role("link", name="Discarded or replaced").click()
    expect(page.locator(".row-text")).to_have_text([book.text])
