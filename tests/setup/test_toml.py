from hypothesis import given
from hypothesis import strategies as st

from gitmem.setup import toml

PIECES = [
    "# a comment\n",
    "\n",
    '[mcp_servers.db]\ncommand = "db" # mine\n',
    '[mcp_servers.gitmem2]\nargs = [\n  ["nested"],\n]\n',
    '[notes]\ntext = """\n[mcp_servers.gitmem]\nnot a table\n"""\n',
    '[[profiles]]\nname = "a"\n',
]
pieces = st.lists(st.sampled_from(PIECES), unique=True)


@given(pieces, st.integers(0, len(PIECES)), st.sampled_from(["\n", "\r\n"]))
def test_our_table_comes_out_whatever_stands_around_it(chosen, cut, newline):
    above, below = ("".join(part).replace("\n", newline) for part in (chosen[:cut], chosen[cut:]))
    entry = {"command": 'C:\\Tools "x"\\git-mem', "args": ["mcp"]}
    if "mcp_servers" in toml.parse(above):
        text = toml.put(above, ("mcp_servers", "gitmem"), entry) + below
    else:
        text = toml.put(above, ("mcp_servers",), {"gitmem": entry}) + below

    assert text.startswith(above)
    assert toml.parse(text)["mcp_servers"]["gitmem"] == entry
    rest = toml.parse(toml.delete(text, ("mcp_servers", "gitmem")))
    assert {"mcp_servers": {}, **rest} == {"mcp_servers": {}, **toml.parse(above + below)}
