import re
import tracemalloc
from pathlib import Path

import pytest

from gitmem.collections.lab.rows import from_text
from gitmem.core.batch import parse_batch
from gitmem.core.input_files import numbered_lines
from gitmem.util import dates, limits
from gitmem.util.errors import InputError, LimitError

UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20}


def test_the_page_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| ([\d,]+) ?(\w*) \| `(\w+)` \|", page)
    stated = {name: int(number.replace(",", "")) * UNITS[unit] for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


@pytest.mark.parametrize(("read", "line"), [(parse_batch, '{"text": "a"}\n'), (from_text, "1,2\n")])
def test_too_many_lines_are_refused_before_they_fill_the_memory(monkeypatch, read, line):
    monkeypatch.setattr(limits, "BATCH_MEMORIES", 10)
    text = line * 100_000
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="the limit is 10"):
            read(text)
        assert tracemalloc.get_traced_memory()[1] < len(text)
    finally:
        tracemalloc.stop()


def test_lines_keep_their_numbers():
    assert numbered_lines("\n a\n \n\nb c\nd", 3, "lines") == [(2, "a"), (5, "b c"), (6, "d")]


@pytest.mark.parametrize("written", ["a." * 5000, "1:" + "1" * 100])
def test_a_long_run_is_no_date(written):
    with pytest.raises(InputError):
        dates.parse_time(written)


def test_a_hook_skips_an_event_past_the_limit(project):
    done = project.mem("hook", input=" " * (limits.HOOK_BYTES + 1))
    assert done.stdout == "" and "limit" in done.stderr
