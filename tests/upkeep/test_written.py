"""The forms in which models write JSON."""

import json

import pytest

from gitmem.upkeep.models import written
from gitmem.util.errors import InputError

ANSWERS = [{"id": "a", "lessons": [{"text": "Use ``` fences"}]}, {"id": "b"}]
LINES = "\n".join(map(json.dumps, ANSWERS))
FORMS = [
    LINES,
    json.dumps(ANSWERS),
    json.dumps({"answers": ANSWERS}, indent=2),
    f"Here you are:\n```json\n{LINES}\n```\nAnything else?",
    f"```\n{json.dumps(ANSWERS, indent=1)}\n```",
    "\nAnd:\n".join(f"```json\n{json.dumps(answer, indent=1)}\n```" for answer in ANSWERS),
]


@pytest.mark.parametrize("text", FORMS)
def test_every_form_reads_the_same_in_a_file_and_in_a_reply(text):
    assert [answer for _, answer in written.in_file(text, "")] == ANSWERS
    assert list(written.in_reply(text, "")) == ANSWERS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('Sure.\n```\n{"id": "a"}\n{"id": \n```', "Line 4: not JSON"),
        ('[{}, "b"]', "Answer 2: not a JSON object"),
    ],
)
def test_a_file_names_what_is_broken(text, message):
    with pytest.raises(InputError, match=message):
        written.in_file(text, "")
