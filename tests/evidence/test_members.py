"""Definitions whose name is no plain identifier can be cited, and are judged like any symbol."""

import pytest

from gitmem.evidence.anchor import parse_anchor
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge
from gitmem.util.errors import LinkError

APP = """\
class App {
  #limit = 512;
  #route(path) {
    log("start");
    return go(path, 30);
  }
  #fallback(path) {
    return go(path, 30);
  }
  route() { return 7; }
}
"""
ROUTE = "#route gives up at 30"


@pytest.mark.parametrize(
    ("path", "symbol", "source"),
    [
        ("a.js", "App#route", "class App { #route() { go(30) }\n other() { go(7) } }"),
        ("a.ts", "App.#limit", "class App { static #limit = 30;\n other = 7 }"),
        ("a.ts", "App.#size", "class App { get #size() { return 30 }\n other = 7 }"),
        ("a.ts", "App[Symbol.iterator]", "class App { [Symbol.iterator]() { go(30) }\n other = 7 }"),
        ("a.rb", "App#name=", "class App\n def name=(v)\n go(30)\n end\n def name\n 7\n end\nend"),
        ("a.rb", "App#*", "class App\n def *(v)\n go(30)\n end\n def other\n 7\n end\nend"),
        ("a.cpp", "App::operator==", "class App { bool operator==(App o) { go(30); }\n int other = 7; };"),
        ("a.cpp", "Box::put", "template<class T> void Box<T>::put(T a) { go(30); }\nint other = 7;"),
        ("a.cs", "App.operator+", "class App { static App operator +(App a) { go(30); }\n int other = 7; }"),
        ("a.cs", "App.~App", "class App { ~App() { go(30); }\n int other = 7; }"),
        ("a.kt", "App.sends mail", "class App {\n fun `sends mail`() { go(30) }\n val other = 7\n}"),
        ("a.swift", "App.deinit", "class App {\n deinit { go(30) }\n let other = 7\n}"),
        ("a.swift", "App.send(to:)", "class App {\n func send(to a: Int) { go(30) }\n let other = 7\n}"),
        ("a.rs", "App<T>::r#type", "impl<T> App<T> { fn r#type() { go(30) }\n fn other() { go(7) } }"),
        ("a.go", "(*Box[T]).put", "package a\nfunc (b *Box[T]) put() { run(30) }\nvar other = 7"),
    ],
)
def test_it_can_be_cited_in_each_language(judged, path, symbol, source):
    assert judged(path, source, source.replace("30", "60"), "It uses 30", symbol=symbol).state == "stale"
    assert judged(path, source, source.replace("7", "8"), "It uses 30", symbol=symbol).state == "fresh"


@pytest.mark.parametrize(
    ("symbol", "meant"),
    [
        ("App.#route", "App.#route"),
        ("#route", "App.#route"),
        ("App::#route", "App.#route"),
        ("App#route", "App.route"),
    ],
)
def test_a_private_method_is_not_its_public_namesake(symbol, meant):
    assert [region.label for region in make_anchor("a.ts", APP.encode(), ROUTE, symbol=symbol).regions] == [
        meant
    ]


@pytest.mark.parametrize(
    ("text", "old", "new", "state", "symbol_now"),
    [
        (ROUTE, '"start"', '"begin"', "touched", "App.#route"),
        (ROUTE, "30);\n  }\n  route", "60);\n  }\n  route", "fresh", "App.#route"),
        ("It takes no lock", "30);\n  }\n  #fall", "30);\n    lock();\n  }\n  #fall", "stale", "App.#route"),
        (ROUTE, APP[APP.index("  #route") : APP.index("  #fallback")], "", "stale", ""),
        (ROUTE, "#route", "#dispatch", "stale", "App.#dispatch"),
        ("It gives up at 30", "#route", "dispatch", "touched", "App.dispatch"),
    ],
)
def test_it_is_judged_whole_and_alone(judged, text, old, new, state, symbol_now):
    finding = judged("a.ts", APP, APP.replace(old, new), text, symbol="App.#route")
    assert (finding.state, finding.symbol, finding.symbol_now) == (state, "App.#route", symbol_now)


@pytest.mark.parametrize(("old", "new", "state"), [("512", "256", "fresh"), ("30", "60", "stale")])
def test_a_version_that_knows_no_members_can_judge_it(old, new, state):
    stored = make_anchor("a.ts", APP.encode(), ROUTE, symbol="App.#route").to_json()
    del stored["members"]
    assert judge(parse_anchor(stored), "a.ts", APP.replace(old, new).encode())[0].state == state


@pytest.mark.parametrize("members", [None, "#", [], [1], ["\n"], ["#" * 2000]])
def test_malformed_members_spoil_the_anchor(members):
    stored = make_anchor("a.ts", APP.encode(), ROUTE, symbol="App.#route").to_json()
    assert parse_anchor(stored | {"members": members}) is None


def test_a_missing_hash_gets_a_hint():
    with pytest.raises(LinkError) as raised:
        make_anchor("a.ts", APP.encode(), ROUTE, symbol="App.fallback")
    assert raised.value.hint == "Did you mean a.ts::App.#fallback?"
