"""A notebook is its cells' source. Outputs are no evidence, whatever their size."""

import json

import pytest

from gitmem.evidence.anchor import parse_anchor
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge
from gitmem.evidence.reading import read_excerpt
from gitmem.util import limits

RATE = "The learning rate is 0.001"
TRAIN = "%matplotlib inline\n!pip install torch==2.1\ndef train(model):\n    return fit(model, epochs=30)"


def notebook(code="lr = 0.001", output="learning rate 0.001", language="python", indent=1):
    def cell(kind, source, **more):
        return {"cell_type": kind, "metadata": {"source": "x"}, **more, "source": source.splitlines(True)}

    outputs = [{"output_type": "stream", "text": output.splitlines(True)}]
    cells = [
        cell("markdown", '# Training\nThe "source": data is private.'),
        cell("code", "%%bash\nfor f in *; do echo $f; done ((("),
        cell("code", code, execution_count=len(output), outputs=outputs),
        cell("code", TRAIN, outputs=[]),
        cell("code", ""),
    ]
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=indent)


def line_of(source, words):
    return source[: source.index(words)].count("\n") + 1


LINE = line_of(notebook(), "lr =")
HUGE = "x" * 2 * limits.LINKED_FILE_BYTES


@pytest.mark.parametrize("cited", [{}, {"symbol": "lr"}, {"lines": (LINE, LINE)}])
def test_only_the_source_counts(judged, cited):
    def state(after):
        return judged("a.ipynb", notebook(), after, RATE, **cited).state

    assert state(notebook("lr = 0.01")) == "stale"
    assert state(notebook(output="loss 3\nloss 2\n")) == "fresh"
    assert state(notebook(output=HUGE)) == "fresh"
    assert state(notebook(indent=None)) == "fresh"
    assert state("\ufeff" + notebook().replace("\n", "\r\n")) == "fresh"
    assert state("<<<<<<< ours\n" + notebook()) == "stale"


@pytest.mark.parametrize(
    ("text", "cited", "old", "new"),
    [
        ("train runs 30 epochs", {"symbol": "train"}, "30", "60"),
        ("It needs torch 2.1", {}, "2.1", "2.2"),
        ("The source data is private", {}, "private", "public"),
    ],
)
def test_functions_magics_and_markdown_are_read_past_the_size_limit(judged, text, cited, old, new):
    before = notebook(output=HUGE)
    assert judged("a.ipynb", before, before.replace(old, new), text, **cited).state == "stale"
    assert judged("a.ipynb", before, notebook(), text, **cited).state == "fresh"


@pytest.mark.parametrize(("language", "code"), [("javascript", "const lr = 0.001;"), ("julia", "lr = 0.001")])
def test_the_kernel_gives_the_language(judged, language, code):
    before = notebook(code, language=language)
    finding = judged("a.ipynb", before, before.replace("= 0.001", "= 0.1"), RATE, symbol="lr")
    assert (finding.state, finding.symbol) == ("stale", "lr")


def test_lines_are_the_files_own_and_an_excerpt_has_no_outputs():
    content = notebook(output="a\nb\nc\n")
    lines = make_anchor("a.ipynb", content.encode(), "It fits", symbol="train").regions[0].lines
    assert lines == (line_of(content, "def train"), line_of(content, "return fit"))
    assert read_excerpt("a.ipynb", content.encode(), lines) == (lines, TRAIN[TRAIN.index("def") :])
    assert "learning" not in read_excerpt("a.ipynb", notebook().encode(), None)[1]


def test_an_anchor_that_the_release_stored_beside_one_to_the_plain_text_is_judged_by_its_cells():
    stored = make_anchor("a.ipynb", notebook().encode(), RATE, symbol="lr").to_json()
    assert list(stored) == ["notebook"]
    both = parse_anchor(make_anchor("a.txt", notebook().encode(), RATE).to_json() | stored)
    for after, state in (notebook(output="done"), "fresh"), (notebook("lr = 0.01"), "stale"):
        assert judge(both, "a.ipynb", after.encode())[0].state == state


@pytest.mark.parametrize("source", ["[30]", '{"cells": [30]}', '{"cells": [{"source": 30}]}', "lr = 30"])
def test_what_is_no_notebook_is_read_as_text(judged, source):
    assert judged("a.ipynb", source, source.replace("30", "60"), "It is 30").state == "stale"
