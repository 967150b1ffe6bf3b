import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.collections import archive
from gitmem.collections.archive import mentioned_sources, source_key
from gitmem.core.recall import recall
from gitmem.util.errors import InputError
from support import Project, workspace

SPELLINGS = [
    [
        "10.1145/3397271.3401075",
        "DOI:10.1145/3397271.3401075",
        "https://doi.org/10.1145/3397271.3401075.",
        "http://dx.doi.org/10.1145%2F3397271.3401075",
        "https://dl.acm.org/doi/pdf/10.1145/3397271.3401075?utm_source=feed",
    ],
    [
        "2004.12832",
        "arXiv:2004.12832v2",
        "https://arxiv.org/abs/2004.12832",
        "https://www.arxiv.org/pdf/2004.12832v1.pdf",
        "https://doi.org/10.48550/arXiv.2004.12832",
    ],
    ["hep-th/9901001", "https://arxiv.org/abs/hep-th/9901001v3"],
    ["https://example.com/post?id=7", "HTTP://www.Example.com/post/?utm_medium=mail&id=7#top"],
    ["https://example.com/post?id=8"],
]


def search(memories, query, kind=None):
    among = archive.EVERY_ENTRY._replace(kind=kind)
    return recall(workspace(memories), query, among, limit=8, all=False, as_of=None, min_score=None)


def test_a_source_is_known_however_it_is_spelled():
    keys = [{source_key(spelling) for spelling in spellings} for spellings in SPELLINGS]
    assert [len(same) for same in keys] == [1] * len(SPELLINGS)
    assert len(set().union(*keys)) == len(SPELLINGS)


@given(st.text() | st.from_regex(r"(https?://|10\.1234/|arxiv:)[ -~]{0,30}", fullmatch=True))
def test_every_source_found_in_a_text_is_spelled_there(text):
    assert all(spelling in text for spelling in mentioned_sources(text).values())


def test_adding_a_known_source_names_its_entries_rejected_ones_included(memories):
    rejected = archive.add(
        workspace(memories), "Too slow for us.", source="2004.12832", evidence="full", kind="rejected"
    )
    naming = archive.add(
        workspace(memories),
        "Builds on (arXiv:2004.12832v2).",
        source="https://example.com/a",
        evidence="abstract",
    )
    archive.add(workspace(memories), "Unrelated.", source="10.1000/182", evidence="unverified")

    added = archive.add(
        workspace(memories), "Scores by token.", source="arxiv.org/pdf/2004.12832", evidence="Full"
    )

    assert {entry.id for entry in added.same_source} == {rejected.memory.id, naming.memory.id}
    assert (added.memory.scope, added.memory.kind) == ("user", "finding")
    assert added.memory.details == {"source": "arxiv.org/pdf/2004.12832", "evidence": "full"}


@pytest.mark.parametrize(
    ("given", "asked"), [({"evidence": "full"}, "--source"), ({"source": "x"}, "--evidence")]
)
def test_a_missing_source_or_evidence_is_asked_for(memories, given, asked):
    with pytest.raises(InputError) as refusal:
        archive.add(workspace(memories), "A claim.", **given)
    assert asked in refusal.value.hint
    assert archive.listed(workspace(memories)) == []


def test_searches_keep_the_archive_apart_and_count_leads(memories):
    text = "Quantised embeddings lose little retrieval quality"
    entry = archive.add(workspace(memories), text, source="10.1000/1", evidence="full").memory
    archive.add(
        workspace(memories), f"{text}, a blog says", source="example.com", evidence="unverified", kind="lead"
    )
    own = memories.remember(f"{text} in our index").memory

    found = search(memories, "quantised embeddings")

    assert ([m.id for m in found.memories], found.left_out) == ([entry.id], {"lead": 1})
    assert len(search(memories, "quantised embeddings", kind="lead").memories) == 1
    assert [m.id for m in memories.recall("quantised embeddings").memories] == [own.id]


def test_entries_change_like_memories_and_keep_their_source(memories):
    old = archive.add(workspace(memories), "First reading.", source="10.1000/1", evidence="abstract").memory
    assert old.id.startswith("archive#")
    assert memories.edit(old.short_id, "Second reading.").details["source"] == "10.1000/1"
    new = archive.add(
        workspace(memories), "Third.", source="10.1000/1", evidence="full", replaces=old.id
    ).memory
    assert memories.show(old.id)[0].successor == new.id
    memories.forget(new.id)
    assert archive.listed(workspace(memories)) == []
    assert len(archive.listed(workspace(memories), all=True)) == 2


def test_one_archive_serves_every_project_and_no_project(project, tmp_path):
    (tmp_path / "nowhere").mkdir()
    nowhere = Project(tmp_path / "nowhere")
    added = nowhere.json("archive", "add", "Tries beat hashes", "--source", "10.1000/1", "--evidence", "full")

    assert added["same_source"] == []
    assert "10.1000/1" in nowhere.mem("show", added["id"]).stdout
    assert [m["id"] for m in project.json("archive", "recall", "tries")["memories"]] == [added["id"]]


def test_the_tools_appear_only_on_request(project):
    with project.mcp() as plain:
        assert not [tool for tool in plain.tools() if tool.name.startswith(("archive", "lab"))]
    with project.mcp("--tools", "archive,lab") as client:
        saved = client.call("archive_add", text="Tries beat hashes", source="10.1000/1", evidence="full")
        assert saved.startswith("Saved [archive#")
        assert "Tries beat" in client.call("archive_source", source="https://doi.org/10.1000/1")
        assert "Tries beat" in client.call("archive_recall", query="tries")
        client.call("lab_new", name="speed", question="How fast?", criterion="under 5 ms")
        client.call("lab_measure", name="speed", values=["latency=4ms"])
        client.call("lab_result", name="speed", verdict="met")
        assert "latency (ms)" in client.call("lab_list", compare=True)
