"""Proposals, and the endpoint, played by a fake on loopback."""

import pytest

from gitmem.collections import archive
from gitmem.sharing import purging
from gitmem.store.ref import REF
from gitmem.upkeep import edges
from gitmem.upkeep.conflicts.disagreements import conflicts
from gitmem.upkeep.models import readers
from gitmem.upkeep.models.endpoint import configured
from gitmem.upkeep.thinking import proposals, questions
from gitmem.upkeep.thinking.distilling import distilled_on_save
from gitmem.util.errors import GitmemError, InputError
from support import workspace

KEY = "not-a-real-key"
RELATED = ("Refunds are issued to the original card", "A refund reaches the card in five days")


def ask(memories, task, *ids):
    ws = workspace(memories)
    return proposals.ask(ws, questions.question(ws, task, ids), readers.chosen(ws))


def test_a_proposal_is_no_memory_until_it_is_accepted(project, memories, save, endpoint, monkeypatch):
    monkeypatch.setenv("GITMEM_ENDPOINT_KEY", KEY)
    (id,) = save("The upload test fails at midnight UTC")
    tip = project.git("rev-parse", REF)
    answer = '{"fact": "", "pattern": "Tests read the clock", "principle": "Freeze time in tests"}'
    endpoint.replies += [f"<think>{{hm}}</think>```json\n{answer}\n```", answer]
    pattern, principle = ask(memories, "distill", id)
    path, headers, body = endpoint.requests[0]
    assert (path, headers["Authorization"], body["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "tiny",
    )
    assert proposals.inbox(workspace(memories)) == [pattern, principle]
    assert project.git("rev-parse", REF) == tip
    assert principle.text not in [memory.text for memory in memories.recall(principle.text).memories]

    proposals.reject(workspace(memories), [pattern.id])
    (saved,) = proposals.accept(workspace(memories), [principle.short_id])
    assert (saved.scope, saved.details) == ("team", {"model": "tiny", "level": "principle", "sources": [id]})
    assert edges.graph(workspace(memories), id).edges == [(saved.id, "derived-from", id)]
    assert ask(memories, "distill", id) == proposals.inbox(workspace(memories)) == []


def test_what_derives_from_a_private_memory_is_private(memories, save):
    ids = save("Alpha") + save("Beta", scope="private")
    (proposal,) = proposals.propose(workspace(memories), "collide", ids, {"insight": "Gamma"}, model="m")
    assert proposals.accept(workspace(memories), [proposal.id])[0].scope == "private"


def test_a_purge_names_what_a_model_drew_from_the_memory(project, memories, save):
    (id,) = save("The side door opens with the word marmalade")
    said = {"fact": "Marmalade opens a door", "pattern": "Doors take jams", "principle": "Guard the jam"}
    waiting, rejected, accepted = proposals.propose(workspace(memories), "distill", [id], said, model="m")
    proposals.reject(workspace(memories), [rejected.id])
    (saved,) = proposals.accept(workspace(memories), [accepted.id])
    memories.recall("marmalade")
    named = purging.purge(workspace(memories), [id]).memories
    assert set(named) == {waiting.id, rejected.id, accepted.id, saved.id}
    purging.purge(workspace(memories), named)
    assert proposals.inbox(workspace(memories)) == []
    files = (project.root / ".git/gitmem").rglob("*.sqlite*")
    assert not [file for file in files if b"marmalade" in file.read_bytes().lower()]


def test_a_proposal_whose_source_changed_cannot_be_accepted(memories, save):
    ids = save("Alpha")
    (proposal,) = proposals.propose(workspace(memories), "distill", ids, {"fact": "Gamma"}, model="m")
    memories.edit(ids[0], "Beta")
    with pytest.raises(InputError, match="has changed"):
        proposals.accept(workspace(memories), [proposal.id])


@pytest.mark.parametrize(
    ("verdict", "state", "listed"),
    [("contradiction", "active", 1), ("Newer state", "replaced", 0), ("compatible", "active", 0)],
)
def test_a_verdict_acts_once_accepted_also_in_the_archive(memories, verdict, state, listed):
    texts = ("The best batch size is 32", "The best batch size is 512")
    old, new = (
        archive.add(workspace(memories), t, source="arXiv:2004.12832", evidence="full").memory.id
        for t in texts
    )
    (proposal,) = proposals.propose(workspace(memories), "judge", [new, old], {"verdict": verdict}, model="m")
    assert memories.show(old)[0].state == "active"
    assert proposals.accept(workspace(memories), [proposal.id])[0].state == state
    assert len(conflicts(workspace(memories), new).contradictions) == listed


def test_dream_takes_each_related_pair_once(memories, save):
    ids = save(*RELATED, "Use tabs", "Logs are kept for 7 days", "Logs are kept for 30 days")
    save("Refunds to an expired card bounce", scope="private")
    (question,) = questions.dreams(workspace(memories), 10)
    assert [memory.id for memory in question.sources] == ids[:2]
    assert (
        proposals.propose(workspace(memories), "collide", ids[:2], {"insight": "Nothing follows."}, model="m")
        == []
    )
    assert questions.dreams(workspace(memories), 10) == []


FAILURES = {
    "429 Too Many": lambda handler: handler.reply(429),
    "401 Unauthorized": lambda handler: handler.reply(401, f"Wrong key {KEY}"),
    "500": lambda handler: handler.reply(500),
    "307": lambda handler: handler.reply(307, Location=handler.server.url + "/elsewhere"),
    "other than a chat completion": lambda handler: handler.reply(200, "<html>"),
    "broke off": lambda handler: None,
    "did not answer within": lambda handler: handler.server.closing.wait(10),
    "no JSON object": "Lorem ipsum",
    "lacks insight": {"thought": "x"},
    "not a text": {"insight": ["x"]},
    "up to 600": {"insight": "x" * 601},
    "repeated your key": {"insight": f"The key is {KEY}"},
    "looks like a secret": {"insight": "Use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6"},
}


def test_a_failing_endpoint_costs_one_message_and_stores_nothing(
    project, memories, save, endpoint, monkeypatch
):
    monkeypatch.setenv("GITMEM_ENDPOINT_KEY", KEY)
    ids = save(*RELATED)
    for message, reply in FAILURES.items():
        project.git("config", "--global", "gitmem.endpointTimeout", "0.3" if "within" in message else "30")
        endpoint.replies.append(reply)
        with pytest.raises(GitmemError, match=message) as raised:
            ask(memories, "collide", *ids)
        assert raised.value.code == "endpoint"
        assert KEY not in raised.value.message + raised.value.hint
    assert len(endpoint.requests) == len(FAILURES)
    endpoint.close()
    with pytest.raises(GitmemError, match="cannot be reached"):
        ask(memories, "collide", *ids)
    assert proposals.inbox(workspace(memories)) == []
    assert len(questions.dreams(workspace(memories))) == 1


def test_a_repository_cannot_choose_the_endpoint(project, memories, save, endpoint):
    project.git("config", "--global", "--unset", "gitmem.endpoint")
    project.commit({"tracked.gitconfig": f"[gitmem]\nendpoint = {endpoint.url}\n"})
    project.git("config", "include.path", "../tracked.gitconfig")
    with pytest.raises(GitmemError, match=r"no model to think with.*ignored"):
        ask(memories, "distill", *save("Alpha"))
    assert endpoint.requests == []


def test_a_password_in_the_address_is_refused_unrepeated(project, memories, endpoint):
    project.git("config", "--global", "gitmem.endpoint", endpoint.url.replace("//", f"//me:{KEY}@"))
    with pytest.raises(InputError) as raised:
        configured(workspace(memories).repo)
    assert KEY not in raised.value.message


def test_distilling_on_save_is_opt_in_and_never_costs_the_memory(project, memories, endpoint):
    saved = memories.remember("Alpha").memory
    assert distilled_on_save(workspace(memories), saved) == ""
    project.git("config", "gitmem.distill", "true")
    assert distilled_on_save(workspace(memories), memories.remember("Beta", scope="private").memory) == ""
    assert "propose(" in distilled_on_save(workspace(memories), saved, agent=True, can_propose=True)
    endpoint.replies += [{"principle": "Gamma"}, FAILURES["500"]]
    assert "principle: Gamma" in project.mem("remember", "Delta").stderr
    assert "Not distilled" in project.mem("remember", "Epsilon").stderr
    assert len(memories.list()) == 4


def test_a_command_can_think(project, save):
    (id,) = save("Alpha")
    (project.root / "reply").write_text('Gladly: {"principle": "Gamma"}')
    assert "principle: Gamma (by cat)" in project.mem("distill", id, "--with", "cat reply").stdout
