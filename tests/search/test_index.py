"""The index by itself: models, backlogs, damage and scale."""

import shutil
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem import Draft
from gitmem.core.indexing import fill_in_background
from gitmem.core.render.memory import COMMANDS
from gitmem.core.render.recall import recalled
from gitmem.search import encoder, forest, index, model, passages
from gitmem.search.encoder import unit
from gitmem.search.index import Searchable, SearchIndex
from gitmem.search.terms import terms
from gitmem.search.vectors import Vectors
from support import workspace

MONEY, PRICE = "Money is stored as integer cents.", "Which type should hold a price?"


def test_without_a_model_recall_is_lexical_and_vectors_come_later(project, tmp_path, monkeypatch):
    model.fetch_model()
    with monkeypatch.context() as offline:
        offline.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
        offline.setenv("HF_HUB_OFFLINE", "1")
        memories = project.open()
        memories.remember(MONEY)
        assert memories.remember("Money is stored as integer cents in 2 tables.").related
        found = memories.recall("storing money")
        assert len(found.memories) == 2
        assert "Searched by words only." in recalled(found, COMMANDS)
        assert not memories.recall(PRICE).memories
        assert not memories.recall('"').memories
    found = memories.recall(PRICE)
    assert found.memories and found.notice is None


def test_a_failed_download_is_not_tried_on_every_command(project, tmp_path, monkeypatch):
    attempts = []

    def unreachable(*args, **options):
        attempts.append(args)
        raise ConnectionError

    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    project.open().remember(MONEY)
    found = project.open().recall("money")
    assert found.memories and "could not be downloaded" in found.notice
    assert len(attempts) == 1


def test_another_model_is_one_setting_and_a_broken_one_is_named(project, memories, tmp_path):
    memories.remember(MONEY)
    before = set(project.root.glob(".git/gitmem/cache/**/*.vectors"))
    for name in ("good", "broken"):
        (tmp_path / name).mkdir()
        for file in model.fetch_model():
            shutil.copyfile(file, tmp_path / name / file.name)
    (tmp_path / "broken/model_quantized.onnx").write_bytes(b"not a network")

    project.git("config", "gitmem.model", str(tmp_path / "good"))
    assert memories.recall(PRICE).memories
    assert before and before.isdisjoint(project.root.glob(".git/gitmem/cache/**/*.vectors"))
    for name, cause in (("broken", "is damaged"), ("absent", "lacks tokenizer.json")):
        project.git("config", "gitmem.model", str(tmp_path / name))
        found = memories.recall("money")
        assert found.memories and cause in found.notice


@pytest.mark.parametrize("pattern", ["index.db*", "*values.vectors"])
def test_a_damaged_index_is_rebuilt(project, memories, pattern):
    memories.remember(MONEY)
    memories.close()
    damaged = list(project.root.glob(f".git/gitmem/cache/*/search/{pattern}"))
    for path in damaged:
        path.write_bytes(b"damaged" * 20)
    assert damaged and project.open().recall(PRICE).memories


def test_a_first_clone_answers_at_once_and_fills_in_behind(project, memories, tmp_path, monkeypatch):
    memories.remember_batch([Draft(MONEY), *(Draft(f"Rack {n} is blue.") for n in range(60))])
    monkeypatch.setattr(index, "SMALL_BACKLOG", 20)
    clone = project.clone(tmp_path / "clone")
    clone.git("fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    cloned = clone.open()
    found = cloned.recall("money")
    assert found.memories[0].text == MONEY
    assert "Still indexing: 45 texts" in found.notice
    fill_in_background(workspace(cloned))
    for thread in threading.enumerate():
        if thread.name.startswith("filling"):
            thread.join()
    assert cloned.recall("money").notice is None


@pytest.mark.parametrize(
    "text", ["Naïve CAFÉS re-tokenize max_retries=3!", "错误 한국어 İstanbul soft\xadhyphen 🙂"]
)
def test_a_brief_encoder_reads_a_text_as_the_whole_one_does(text):
    usual, brief = (encoder.load(model.find_model(), brief=brief).embed(text) for brief in (False, True))
    assert brief.places == usual.places
    assert brief.sentence @ usual.sentence > 0.98


def test_an_index_sees_what_another_process_wrote(tmp_path):
    with closing(SearchIndex(tmp_path, None)) as one, closing(SearchIndex(tmp_path, None)) as other:
        one.update([Searchable(1, "The logo is teal.", "", "g", None)], 1)
        assert [hit.number for hit in other.search(PRICE, groups=["g"], limit=1)] == [1]
        one.update([Searchable(2, MONEY, "", "g", None), Searchable(1, "Gone.", "", "other", None)], 2)
        assert [hit.number for hit in other.search(PRICE, groups=["g"], limit=5)] == [2]
        numbers, vectors = one.sentence_vectors([2, 1, 9])
        assert numbers.tolist() == [1, 2]
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)


@pytest.fixture
def clustered(tmp_path):
    """Vectors in topics, as texts' are; and queries near some of them."""
    chance = np.random.default_rng(0)
    matrix = chance.normal(size=(200, 128))[chance.integers(200, size=6000)] + chance.normal(size=(6000, 128))
    matrix = unit(matrix.astype(np.float32))
    vectors = Vectors(tmp_path, "g", 128)
    vectors.write(dict(enumerate(matrix)))
    return vectors, matrix, unit(matrix[:30] + 0.05 * chance.normal(size=(30, 128)).astype(np.float32))


def share_found(clustered, among):
    vectors, matrix, queries = clustered
    exact = np.argsort(np.where(among, queries @ matrix.T, -1))[:, -10:]
    return np.mean([np.isin(e, vectors.nearest(q, among, 40)) for q, e in zip(queries, exact, strict=True)])


def test_the_scan_finds_the_exact_nearest_also_under_a_narrow_filter(clustered, monkeypatch):
    assert share_found(clustered, np.ones(6000, bool)) >= 0.995
    monkeypatch.setattr("gitmem.search.vectors.RESCORED", 1)
    assert share_found(clustered, np.arange(6000) % 50 == 0) == 1


def test_annoy_narrows_the_search_but_hides_no_recent_write_nor_filtered_match(clustered, monkeypatch):
    pytest.importorskip("annoy")
    monkeypatch.setattr(forest, "SMALLEST", 1000)
    vectors, matrix, queries = clustered
    every = np.ones(6000, bool)
    assert vectors.forest.is_due(5800)
    vectors.forest.build(np.arange(5800), matrix[:5800])
    assert not vectors.forest.is_due(6000)
    assert vectors.forest.narrow(queries[0], every, 40).sum() < 2000
    assert share_found(clustered, every) >= 0.95
    assert vectors.nearest(matrix[5999], every, 1).tolist() == [5999]
    assert share_found(clustered, np.arange(6000) % 50 == 0) == 1


def test_a_store_that_grows_large_gets_a_forest(project, memories, monkeypatch):
    pytest.importorskip("annoy")
    monkeypatch.setattr(forest, "SMALLEST", 10)
    memories.remember_batch(Draft(f"Rack {n} is blue.") for n in range(12))
    assert list(project.root.glob(".git/gitmem/cache/*/search/*-forest-*"))
    memories.remember(MONEY)
    assert memories.recall(PRICE).memories[0].text == MONEY


@settings(max_examples=50)
@given(
    st.lists(st.sampled_from(["word ", "end. ", "\n\n", "x" * 700, "長い。", " "]), max_size=400).map("".join)
)
def test_passages_cover_a_text_and_none_is_too_long(text):
    spans = passages.split(text)
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(end - start <= passages.LONGEST for start, end in spans)


def test_spellings_of_an_identifier_share_their_terms():
    assert terms("max_retry_count") == terms("maxRetryCount") == terms("MAX_RETRY_COUNT")
    assert set(terms("HTTPServer")) >= set(terms("http server"))
    assert terms("ＶＰＮ") == terms("vpn")


def test_the_server_is_ready_before_the_model_is_imported(project):
    code = "import sys, gitmem.mcp.server as s; s.build(); print({'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=project.root).strip() == b"set()"
