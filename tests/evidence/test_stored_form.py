"""Anchors are stored, and other versions of gitmem read them."""

import json
import re
from pathlib import Path

import pytest

from gitmem.evidence.anchor import Fingerprint, Region, parse_anchor
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge

PAGE = (Path(__file__).parents[2] / "docs/internals/anchors.md").read_text("utf-8")
SOURCE, STORED = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)[:2]


def test_the_manuals_example_is_what_gets_stored():
    text = re.search(r'The text "(.*?)"', PAGE)[1]
    assert make_anchor("client.py", SOURCE.encode(), text).to_json() == json.loads(STORED)


def test_the_manual_lists_the_fields_in_their_stored_order():
    assert tuple(re.findall(r"^\| \d+ \| `(\w+)`", PAGE, re.MULTILINE)) == Region._fields[:15]
    assert tuple(re.findall(r"^\| `\S+` \| `(\w+)` \|", PAGE, re.MULTILINE)) == Fingerprint._fields


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("\n  ", "\n\n  ", "fresh"),
        ("get(", "load(", "touched"),
        ("30", "60", "stale"),
        ("get", "retry", "stale"),
    ],
)
def test_unknown_keys_and_flags_are_ignored(old, new, state):
    stored = json.loads(STORED) | {"later": 1}
    stored["regions"][0][1] += "Z"
    assert judge(parse_anchor(stored), "client.py", SOURCE.replace(old, new).encode())[0].state == state
