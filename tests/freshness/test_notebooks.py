"""A link to a notebook, from saving to its diff."""

import json

from gitmem.util import limits


def notebook(code, output):
    cell = {"cell_type": "code", "outputs": [{"output_type": "stream", "text": [output]}], "source": [code]}
    return {"train.ipynb": json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)}


def test_outputs_are_neither_judged_nor_shown(project, keep):
    plot = "learning rate 0.001 " + "x" * limits.LINKED_FILE_BYTES
    project.write(notebook("lr = 0.001", plot))
    memories = project.open()
    saved = keep(memories, "The learning rate is 0.001", "train.ipynb::lr")

    project.write(notebook("lr = 0.001", plot + "done"))
    assert memories.list()[0].freshness == "fresh"

    project.write(notebook("lr = 0.01", plot))
    assert memories.list()[0].freshness == "stale"
    shown = str(project.mem("diff", saved))
    assert "-lr = 0.001" in shown and "+lr = 0.01" in shown and "xxx" not in shown
