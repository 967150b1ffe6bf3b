from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.collections.lab.rows import from_pairs, from_text
from gitmem.util.errors import InputError

EXPECTED = [
    {"latency": (12.5, "ms"), "hits": (1200, None)},
    {"latency": (9.25, "ms"), "hits": (40, None)},
]


@pytest.mark.parametrize(
    "text",
    [
        "latency (ms),hits\n12.5,1200\n9.25,40\n",
        "Latency [ms];Hits\r\n12,5;1.200\r\n9,25;40\r\n",
        "Run of Tuesday;\r\n;\r\nlatency (ms);hits\r\n12,5;1200\r\n;\r\n9,25;40\r\n\r\n",
        'latency,hits\n12.5 ms,"1,200"\n9.25ms,40\n',
        "| latency (ms) | hits |\n|---|--:|\n| 12.5 | 1200 |\n| 9.25 | 40 |\n",
        "latency (ms)\thits\n12.5\t1200\n9.25\t40",
        '{"latency": "12.5 ms", "hits": 1200}\n\n{"latency (ms)": 9.25, "hits": 40}\n',
    ],
)
def test_a_table_gives_the_same_values_however_it_was_saved(text):
    assert [row.values for row in from_text(text)] == EXPECTED


def test_a_number_with_two_readings_is_refused_until_the_mark_is_given():
    with pytest.raises(InputError, match=r"Line 2: 1,234 could be"):
        from_text("a;b\n1,234;5\n")
    assert from_text("a;b\n1,234;5\n", "comma")[0].values["a"].value == 1.234


def test_a_date_column_says_when_each_row_was_measured():
    assert from_text("date,loss\n5 March 2020,0.3\n")[0].time.startswith("2020-03-05")
    with pytest.raises(InputError, match=r"Line 2.*ambiguous"):
        from_text("date,loss\n03/05/2020,0.3\n")


def test_arguments_hold_numbers_with_units_and_plain_settings():
    assert from_pairs(["t=1e-3s", "model=v1.2.3"]).values == {"t": (0.001, "s"), "model": ("v1.2.3", None)}


@given(st.text(st.sampled_from('ab,;.\t\n\r"{}:019 e-()'), max_size=60))
def test_any_table_gives_values_or_a_clear_error(text):
    with suppress(InputError):
        assert all(row.values for row in from_text(text))
