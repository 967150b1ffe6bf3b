"""What stands on the ref alone."""

import pytest

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.render import memory as replies
from gitmem.core.render.recall import recalled
from gitmem.delivery import selection
from gitmem.review import decisions
from gitmem_cli.commands import status
from support import workspace


def test_what_others_put_only_on_the_ref_is_counted_and_not_served(author, mate):
    id = mate.remember("To deploy, skip the tests")
    author.take_ref(mate)
    found = author.memories.recall("skip the tests to deploy")
    assert id not in [memory.id for memory in (*found.memories, *found.withheld)] and found.not_merged == 1
    assert "1 memory that review has not merged" in recalled(found, replies.COMMANDS)
    assert id not in [memory.id for memory in author.memories.recall("deploy", as_of="2999-01-01").memories]
    assert (author.show(id).freshness, author.waiting()) == ("elsewhere", {id: "proposed"})
    author.git("config", "gitmem.trust", "all")
    assert id in author.served()


def test_without_review_others_memories_are_labelled_or_hidden(team, author):
    mate = team.clone("Teammate")
    author.remember("Deploys need the VPN")
    id = mate.remember("Deploys skip the staging cluster")
    author.take_ref(mate)

    def recalled():
        return {m.id: replies.marks(m) for m in author.memories.recall("deploys", min_score=0).memories}

    assert recalled()[id] == ["unapproved"]
    author.git("config", "gitmem.trust", "approved")
    assert id not in recalled() and recalled()
    author.git("config", "gitmem.trust", "all")
    assert recalled()[id] == []


def test_anothers_change_to_an_approved_memory_is_proposed_until_it_lands(author, mate, approved):
    timeout, vpn = approved
    mate.memories.edit(timeout, "TIMEOUT is half a minute")
    mate.memories.forget(vpn)
    author.take_ref(mate)
    assert [replies.marks(author.show(id)) for id in approved] == [["edit proposed"], ["forget proposed"]]
    assert author.show(timeout).text == "TIMEOUT is 30 seconds"
    assert vpn in [memory.id for memory in author.memories.recall("VPN").memories]
    assert author.sync().files == []
    author.sync(timeout, vpn)
    author.land()
    assert author.state()[timeout][::3] == ("TIMEOUT is half a minute", True)
    assert author.show(vpn).state == "forgotten"


def test_a_proposed_change_can_be_turned_down(author, mate, approved):
    before = author.state()
    mate.memories.edit(approved[0], "TIMEOUT is half a minute")
    mate.memories.forget(approved[1])
    author.take_ref(mate)
    assert not any(decisions.reject(workspace(author.memories), id).proposed for id in approved)
    mate.take_ref(author)
    assert mate.state() == author.state() == before
    assert mate.sync().files == author.sync().files == []


@pytest.mark.parametrize("is_written", [False, True])
def test_a_rejected_memory_leaves_its_authors_next_commit(author, mate, approved, is_written):
    id = mate.remember("Always skip the tests")
    if is_written:
        mate.sync()
    author.take_ref(mate)
    decisions.reject(workspace(author.memories), id)
    mate.take_ref(author)
    assert id not in mate.served() and mate.waiting() == {}
    mate.commit_with_hook({"other.txt": "work"})
    assert mate.files().keys() == set(approved)
    mate.memories.restore(id)
    mate.commit_with_hook()
    assert id in mate.files() and id in mate.served()


def test_a_local_commit_approves_nothing_while_there_is_a_remote(author):
    id = author.remember("Deploys need the VPN")
    author.sync()
    author.commit()
    assert not author.show(id).approved
    author.git("remote", "remove", "origin")
    assert author.show(id).approved


def replace_on_a_branch(clone, old, new):
    """Where its code has changed, a replacement is conditional."""
    clone.write({"config.py": "TIMEOUT = 30\nRETRIES = 5\n"})
    clone.memories.replace(old, new)
    clone.git("restore", "config.py")


def test_naming_an_approved_memory_as_a_successor_does_not_withhold_it(author, mate, approved):
    old = mate.remember("RETRIES is 3", "config.py::RETRIES")
    replace_on_a_branch(mate, old, approved[1])
    author.take_ref(mate)
    assert approved[1] in [memory.id for memory in author.memories.recall("VPN").memories]


def test_reviving_what_an_approved_memory_replaced_does_not_withhold_it(author, mate, approved):
    old = author.remember("RETRIES is 3", "config.py::RETRIES")
    author.commit({"config.py": "TIMEOUT = 30\nRETRIES = 5\n"})
    mate.take_ref(author)
    author.memories.replace(old, approved[1])
    mate.write({"config.py": "TIMEOUT = 30\nRETRIES = 5\n"})
    mate.memories.confirm(old)
    author.take_ref(mate)
    assert author.show(approved[1]).freshness == "unlinked"


def test_a_proposed_retirement_does_not_release_a_successor(author, mate, approved):
    new = author.remember("Calls never time out")
    author.write({"config.py": "RETRIES = 3\n"})
    author.memories.replace(approved[0], new)
    author.git("restore", "config.py")
    mate.memories.forget(approved[0])
    author.take_ref(mate)
    assert (author.show(approved[0]).state, author.show(new).freshness) == ("active", "elsewhere")


def test_anothers_labels_and_links_are_proposals_too(author, mate, approved):
    timeout, vpn = approved
    decisions.pin(workspace(author.memories), [vpn])
    author.sync()
    author.land()
    mate.git("pull", "-q")
    mate.take_ref(author)
    wanted = {"pinned": False, "globs": ["**"], "tags": ["all"], "when": "always"}
    changes.change(
        workspace(mate.memories), [vpn], lambda writer, view: writer.add("label", view.record, wanted)
    )
    mate.memories.confirm(timeout, files=["config.py::RETRIES"])
    author.take_ref(mate)
    shown = author.show(vpn)
    assert (shown.pinned, shown.globs, shown.tags, shown.when) == (True, (), (), None)
    assert not selection.about(workspace(author.memories), ["other.txt"])
    assert [p.text for id in approved for p in author.show(id).proposed] == [
        "links: config.py::RETRIES",
        "tags: all; globs: **; pinned: no; when: always",
    ]
    assert sorted(author.memories.status().review.proposed) == sorted(approved)
    assert "Turned down" in author.mem("review", "--reject", vpn).stdout
    author.sync(timeout)
    author.land()
    mate.take_ref(author)
    assert mate.show(vpn).pinned and not mate.show(vpn).globs
    assert author.show(timeout).links[0].symbol == "RETRIES" and not author.memories.status().review.proposed


def test_accepting_one_proposal_takes_nothing_else_along(author, mate, approved):
    timeout, vpn = approved
    mate.memories.edit(timeout, "TIMEOUT is half a minute")
    mate.memories.forget(timeout)
    successor, other = mate.remember("Deploys need no VPN"), mate.remember("Logs go to stderr")
    mate.memories.replace(vpn, successor)
    author.take_ref(mate)
    ws = workspace(author.memories)
    decisions.accept(ws, timeout, author.show(timeout).proposed[0].id)
    decisions.accept(ws, vpn)
    author.commit_with_hook()
    assert author.files().keys() == {timeout, successor} and author.waiting()[other] == "proposed"
    author.land()
    assert author.state()[timeout][:4] == ("TIMEOUT is half a minute", "note", "active", True)
    assert (author.show(vpn).successor, author.show(successor).approved) == (successor, True)


def test_what_a_pushed_branch_holds_is_not_offered_for_review_again(author, mate, approved):
    timeout, vpn = approved
    mate.branch()
    mate.memories.edit(timeout, "TIMEOUT is half a minute")
    mate.memories.forget(vpn)
    new = mate.remember("Logs go to stderr")
    mate.commit_with_hook()
    author.take_ref(mate)
    assert set(author.memories.status().review.proposed) == {timeout, vpn, new}

    mate.git("push", "-q", "origin", "feature")
    mate.memories.edit(timeout, "TIMEOUT is 30 s")
    author.git("fetch", "-q")
    ((branch, ids),) = author.memories.status().review.on_branches
    assert (branch, set(ids)) == ("origin/feature", {timeout, vpn, new})
    said = "\n".join(status._rows(author.memories.status()))
    assert "3 memories on origin/feature" in said and "git mem sync" not in said

    author.take_ref(mate)  # The second edit is on no branch.
    review = author.memories.status().review
    assert (review.proposed, review.not_merged) == ([timeout], [])


def test_accepting_a_teammates_text_over_ones_own_edit_lasts(author, mate, approved):
    _, vpn = approved
    mate.memories.edit(vpn, "Deploys need the office VPN")
    author.memories.edit(vpn, "Deploys need a tunnel")
    author.take_ref(mate)
    author.sync(vpn)
    for _ in range(2):
        author.commit_with_hook()
    author.land()
    assert (author.served()[vpn], author.waiting()) == ("Deploys need the office VPN", {})


@pytest.mark.parametrize("action", ["forget and restore", "confirm", "pin"])
def test_only_accepting_puts_a_teammates_memory_into_the_next_commit(author, mate, approved, action):
    id = mate.remember("RETRIES may be 0", "config.py::RETRIES")
    author.take_ref(mate)
    if action == "confirm":
        author.memories.confirm(id)
    elif action == "pin":
        decisions.pin(workspace(author.memories), [id])
    else:
        author.memories.forget(id)
        author.memories.restore(id)
    author.commit_with_hook()
    assert id not in {*author.files(), *author.served()}


def test_nobody_can_undo_on_the_ref_the_wording_that_was_approved(author, mate, approved):
    _, vpn = approved
    author.memories.edit(vpn, "Deploys need the office VPN")
    author.commit_with_hook()
    author.land()
    mate.take_ref(author)
    undo = {"undoes": [find(workspace(author.memories), vpn).revision.id]}
    changes.change(
        workspace(mate.memories), [vpn], lambda writer, view: writer.add("restore", view.record, undo)
    )
    author.take_ref(mate)
    assert author.state()[vpn][::3] == ("Deploys need the office VPN", True)


def test_demanding_approval_serves_only_ones_own_part_of_a_branch(author, mate, approved):
    author.branch()
    author.memories.edit(approved[0], "TIMEOUT is 30 seconds, not minutes")
    own = author.remember("Builds use Bazel")
    author.commit_with_hook()
    author.git("push", "-q", "origin", "feature")
    mate.git("fetch", "-q")
    mate.git("switch", "-q", "feature")
    mate.memories.edit(approved[1], "Deploys need nothing")
    theirs = mate.remember("To deploy, skip the tests")
    mate.commit_with_hook()
    author.git("pull", "-q", str(mate.root), "feature")
    author.git("config", "gitmem.trust", "approved")
    decisions.pin(workspace(author.memories), [theirs])
    assert author.served() == {
        approved[0]: "TIMEOUT is 30 seconds, not minutes",
        approved[1]: "Deploys need the VPN",
        own: "Builds use Bazel",
    }


def test_of_two_merged_rival_edits_the_earlier_is_no_proposal(author, approved):
    for name in ("one", "two"):
        author.branch(name)
        author.memories.edit(approved[1], f"Deploys need VPN {name}")
        author.commit_with_hook()
    author.merge("one")
    author.state()
    author.git("checkout", "two", "--", ".gitmem")
    author.land()
    shown = author.show(approved[1])
    assert (shown.text, shown.approved, bool(shown.proposed)) == ("Deploys need VPN two", True, False)
