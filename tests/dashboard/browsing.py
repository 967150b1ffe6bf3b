"""Steps that the browser tests share."""

from playwright.sync_api import expect

from gitmem.sharing import transfer
from support import workspace


def told(page, words):
    """Waits for this outcome, and returns it."""
    outcome = page.locator(".outcome:visible", has_text=words).last
    expect(outcome).to_be_visible()
    return outcome


def rested(page):
    """A press is ignored for a moment after the items have moved."""
    expect(page.locator("[aria-disabled]")).to_have_count(0)


def press(page, key, words):
    rested(page)
    page.keyboard.press(key)
    return told(page, words)


def click(within, name, words):
    within.get_by_role("button", name=name, exact=True).click()
    return told(getattr(within, "page", within), words)


def share(sender, receiver):
    transfer.push(workspace(sender))
    transfer.pull(workspace(receiver))


def texts(project, field="freshness"):
    """The command line's view of the store."""
    return {memory["text"]: memory[field] for memory in project.json("list")["memories"]}
