from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.freshness.citations import Citation, parse_citation
from gitmem.store.links import is_repository_path
from gitmem.util.errors import LinkError

ROOT = Path("/no/such/repository").resolve()
names = st.from_regex(r"[a-zé_][a-z0-9 _-]{0,6}(\.[a-z]{1,3})?", fullmatch=True)
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
symbols = st.from_regex(r"[A-Za-z_]{1,6}((\.|::|#)[a-z_]{1,6}){0,2}", fullmatch=True)


@given(paths, symbols, st.integers(1, 10**6), st.integers(0, 1000))
def test_each_form_reads_back(path, symbol, first, more):
    assert parse_citation(path, ROOT, ROOT) == Citation(path)
    assert parse_citation(f"../{path}::{symbol}", ROOT / "src", ROOT) == Citation(path, symbol)
    assert parse_citation(f"{ROOT}/{path}:{first}", ROOT, ROOT) == Citation(path, None, (first, first))
    assert parse_citation(f"./{path}:{first}-{first + more}", ROOT, ROOT).lines == (first, first + more)


@given(st.text() | st.lists(st.sampled_from([*"/:-.\\01a \0", "..", ".git", "::", "#L"])).map("".join))
def test_anything_is_a_path_in_the_repository_or_an_error_with_a_hint(written):
    try:
        citation = parse_citation(written, ROOT, ROOT)
    except LinkError as error:
        assert error.hint
    else:
        assert is_repository_path(citation.path)
        assert citation.lines is None or 1 <= citation.lines[0] <= citation.lines[1]


@pytest.mark.parametrize("written", ["", ".", "a.py::", "a.py:0-3", "a.py:9-3", "../a.py", ".git/config"])
def test_what_is_no_link_is_refused(written):
    with pytest.raises(LinkError):
        parse_citation(written, ROOT, ROOT)


@pytest.mark.parametrize(
    "written", ["a.py:10-25", "a.py#L10-L25", "a.py:L10-25", " a.py:10\u201325 ", "a.py: 10 - 25"]
)
def test_lines_are_read_as_people_paste_them(written):
    assert parse_citation(written, ROOT, ROOT) == Citation("a.py", None, (10, 25))


def test_a_file_may_have_a_colon_in_its_name(tmp_path):
    (tmp_path / "log:12").touch()
    assert parse_citation("log:12", tmp_path, tmp_path) == Citation("log:12")


def test_a_symlinked_folder_cannot_lead_outside(project, tmp_path):
    (project.root / "out").symlink_to(tmp_path)
    with pytest.raises(LinkError, match="outside"):
        parse_citation("out/file", project.root, project.root)
