"""One row for each rule: a text, an edit, and the verdict, with the symbol cited and with a bare path."""

import pytest

from gitmem.evidence import syntax_trees
from gitmem.evidence.reading import read_outline

CLIENT = """\
MAX_RETRIES = 3
FORMATS = ["json", "xml"]

def fetch(url, timeout=30, verify=True):
    # Never log the token here.
    headers = {"Accept": "text/plain"}
    for attempt in range(MAX_RETRIES):
        response = get(url, timeout=timeout, headers=headers)
        if response.status == 429:
            continue
        return response.text

def charge(amount, currency):
    if amount <= 0:
        raise ValueError("amount must be positive")
    cents = round(amount * 100)
    audit(cents)
    return gateway.pay(cents, currency.upper())

class Cache:
    def lookup(self, key):
        item = self.items.get(key)
        if item and item.age < self.ttl:
            return item.value
        return None
"""
TIMEOUT = "fetch", "fetch times out after 30 seconds"
AUDIT = "    audit(cents)\n"
RAISE = 'raise ValueError("amount must be positive")'
GUARD = '    if currency not in KNOWN:\n        raise KeyError("unknown")\n'

CODE = {
    "a named value": (*TIMEOUT, "=30", "=60", "stale"),
    "a number in words": ("fetch", "fetch gives up after thirty seconds", "=30", "=60", "stale"),
    "another statement": (*TIMEOUT, "429", "503", "touched"),
    "a new parameter": (*TIMEOUT, "=True", "=True, stream=False", "touched"),
    "an annotation": (*TIMEOUT, "timeout=30", "timeout: int = 30", "fresh"),
    "quotes and wrapping": (*TIMEOUT, '{"Accept": "text/plain"}', "{\n'Accept': 'text/plain',\n}", "fresh"),
    "brackets": (*TIMEOUT, "if response.status == 429", "if (response.status == 429)", "fresh"),
    "a docstring": (*TIMEOUT, "    # Never", '    """Waits 60."""\n    # Never', "fresh"),
    "a comment": (*TIMEOUT, "Never log", "Do log", "fresh"),
    "a comment as evidence": ("fetch", "A comment says never to log the token", "Never log the token", "Hi", "stale"),
    "a named rename": (*TIMEOUT, "def fetch", "def download", "stale"),
    "an unnamed rename": ("fetch", "The timeout is 30", "def fetch", "def download", "fresh"),
    "a constant that is read": ("fetch", "fetch retries three times", "= 3\n", "= 5\n", "stale"),
    "a default in prose": ("fetch", "Verification is on by default", "=True", "=False", "stale"),
    "a call": ("charge", "charge calls audit", AUDIT, "", "stale"),
    "a call's arguments": ("charge", "charge calls audit", "audit(cents)", "audit(cents, currency)", "touched"),
    "a guard": ("charge", "A zero amount raises ValueError", "<= 0", "< 0", "stale"),
    "a message": ("charge", "charge raises ValueError", "must be positive", "is far too low", "touched"),
    "an unnamed value": ("charge", "charge converts to cents", "* 100", "* 1000", "stale"),
    "an early return": ("Cache.lookup", "lookup returns None for old items", " and item.age < self.ttl", "", "stale"),
    "a negation": ("fetch", "fetch goes on after a 429", "if response", "if not response", "stale"),
    "a lost word": ("charge", "charge rejects an amount of 0", RAISE, "pass", "stale"),
    "a second assignment": ("MAX_RETRIES", "MAX_RETRIES is 3", "FORMATS", "MAX_RETRIES = 5\nFORMATS", "stale"),
    "always": ("charge", "charge always calls audit", AUDIT, "    if cents:\n    " + AUDIT, "stale"),
    "a full list": ("FORMATS", "FORMATS are json and xml", '"xml"', '"xml", "csv"', "stale"),
    "what is denied": ("charge", "charge does not take a lock", AUDIT, AUDIT + "    lock()\n", "stale"),
    "a check that was lacking": ("charge", "charge never validates what it is given", AUDIT, AUDIT + GUARD, "stale"),
    "a check elsewhere": ("charge", "charge calls audit", AUDIT, AUDIT + GUARD, "touched"),
    "order": (
        "charge", "charge raises ValueError before it calls audit",
        CLIENT[CLIENT.index("    if amount") : CLIENT.index("    return gateway")],
        AUDIT + CLIENT[CLIENT.index("    if amount") : CLIENT.index(AUDIT)], "stale",
    ),
    "a position": ("charge", "The first argument of charge is the sum", "(amount, currency):", "(currency):", "stale"),
    "a rewording": (
        "charge", "charge hands the payment to the gateway", "return gateway.pay(cents, currency.upper())",
        "code = currency.upper()\n    receipt = gateway.pay(cents, code)\n    return receipt", "touched",
    ),
}  # fmt: skip


@pytest.mark.parametrize("rule", CODE)
@pytest.mark.parametrize("cite", [True, False])
def test_rules_for_code(judged, rule, cite):
    symbol, text, old, new, expected = CODE[rule]
    assert old in CLIENT
    cited = {"symbol": symbol} if cite else {}
    assert judged("a.py", CLIENT, CLIENT.replace(old, new), text, **cited).state == expected


FILES = {
    "Dockerfile": 'FROM python:3.11-slim\nWORKDIR /app\nUSER app\nCMD ["gunicorn", "-w", "4"]\n',
    "c.yml": "web:\n  replicas: 2\n  timeout: 30\nworker:\n  replicas: 4\n  timeout: 30\n",
    "g.md": "# Deploy\nDeploys run on Fridays. They need the VPN.\n\n# Test\nRun `pytest -x`.\n",
    "s.sql": "CREATE TABLE users (\n id serial,\n email text NOT NULL UNIQUE\n);\n",
    "a.ts": "interface User { id: number; name: string }\n",
    "a.rs": "fn send() { wait(Duration::from_secs(30)); }\n",
    "a.js": "function redirect(code, url) {\n  send(code, url)\n}\nvar sum = (a) => a + b * c\n",
}


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "stale"),
    [
        ("Dockerfile", "The image has Python 3.11", "3.11", "3.12", True),
        ("Dockerfile", "The image has Python 3.11", "/app", "/srv", False),
        ("Dockerfile", "gunicorn runs four workers", '"4"', '"8"', True),
        ("Dockerfile", "The app does not run as root", "USER app", "USER root", True),
        ("c.yml", "The worker's timeout is 30", "4\n  timeout: 30", "4\n  timeout: 60", True),
        ("c.yml", "The worker's timeout is 30", "2\n  timeout: 30", "2\n  timeout: 60", False),
        ("c.yml", "The worker's timeout is 30", "replicas: 4", "replicas: 5", False),
        ("g.md", "You need the VPN to deploy", "need the", "no longer need the", True),
        ("g.md", "Deploys happen on Fridays", "run on", "run\non", False),
        ("s.sql", "Emails of users are unique", " UNIQUE", "", True),
        ("s.sql", "Emails of users are unique", "CREATE TABLE", "create table", False),
        ("a.ts", "User.id is a number", "id: number", "id: string", True),
        ("a.ts", "User.id is a number", "name: string", "name: Name", False),
        ("a.rs", "send waits 30 seconds", "from_secs", "from_millis", True),
        ("a.js", "redirect takes the code first, then the url", "(code, url) {", "(url, code) {", True),
        ("a.js", "sum multiplies b and c", "a + b * c", "(a + b) * c", True),
        ("a.js", "sum multiplies b and c", "(a) => a + b * c", "a => a + (b * c);", False),
    ],
)
def test_rules_for_bare_paths(judged, path, text, old, new, stale):
    assert old in FILES[path]
    assert (judged(path, FILES[path], FILES[path].replace(old, new), text).state == "stale") == stale


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "A = f\"{b['c']}\" 'd'", 'A = (\n  f\'{b["c"]}\'\n  "d"\n)'),
        ("a.ts", "type A = B | C\nlet d: B | C", "type A =\n  | B\n  | C;\nlet d:\n  | B\n  | C;"),
        ("a.yml", "a: >\n  one two\n  three\nb: [c]", "a: >\n  one\n  two three\nb:\n  - 'c'"),
        ("a.md", "*One* two\n\n```js\nf('a')\n```", '_One_\ntwo\n\n```js\nf("a");\n```'),
    ],
)
def test_what_formatters_do_is_no_change(judged, path, before, after):
    assert judged(path, before, after, "Lunch is at noon").state == "fresh"


@pytest.mark.parametrize(("value", "expected"), [(30, "touched"), (60, "stale")])
def test_a_value_is_followed_into_a_new_constant(judged, value, expected):
    after = f"WAIT = {value}\n" + CLIENT.replace("=30", "=WAIT")
    assert judged("a.py", CLIENT, after, TIMEOUT[1], symbol="fetch").state == expected


@pytest.mark.parametrize(("test", "expected"), [("<= 0", "touched"), ("< 0", "stale")])
def test_statements_are_followed_into_a_new_helper(judged, test, expected):
    check = CLIENT[CLIENT.index("    if amount") : CLIENT.index("    cents =")]
    after = CLIENT.replace(check, "    vet(amount)\n") + "def vet(amount):\n" + check.replace("<= 0", test)
    assert (
        judged("a.py", CLIENT, after, "An amount of 0 raises ValueError", symbol="charge").state == expected
    )


def test_a_text_that_names_nothing_rests_on_the_whole_file(judged):
    assert judged("a.py", CLIENT, CLIENT.replace("429", "503"), "Lunch is at noon").state == "stale"
    assert judged("a.py", CLIENT, "# Note\n" + CLIENT, "Lunch is at noon").state == "fresh"


def test_a_guess_cannot_vouch_for_the_rest_of_the_file(judged):
    assert judged("a.py", CLIENT, CLIENT.replace("429", "503"), "Payments are audited").state == "touched"


def test_a_twin_does_not_stand_in_for_a_removed_symbol(judged):
    one, two, new = (f"class {n}:\n    def wait(self):\n        sleep(30)\n" for n in ("One", "Two", "New"))
    for after, expected in ((two, "stale"), ("class One: ...\n" + two, "stale"), (new + two, "fresh")):
        assert judged("a.py", one + two, after, "It sleeps 30", symbol="One.wait").state == expected


def test_a_qualified_name_chooses_among_namesakes(judged):
    source = "class Base:\n    def send(self):\n        raise NotImplementedError\n"
    source += "class Http(Base):\n    def send(self):\n        raise NotImplementedError(bad_input)\n"
    text = "Base.send raises NotImplementedError on bad input"
    assert judged("a.py", source, source.replace("NotImplementedError(", "OSError("), text).state != "stale"


def test_a_similar_function_does_not_stand_in_either(judged):
    one, two = (f"def {n}():\n    lock()\n    sleep(30)\n    free()\n    log('{n}')\n" for n in ("a", "b"))
    assert judged("a.py", one + two, two, "It sleeps 30", symbol="a").state == "stale"


def test_a_minified_file_is_compared_without_a_syntax_tree(judged, monkeypatch):
    monkeypatch.delattr("gitmem.evidence.syntax_trees.SgRoot")
    before = "{" + '"filler":100,' * 1001 + '"timeout":30}'
    assert judged("a.json", before, before.replace("30", "60"), "`timeout` is 30").state == "stale"


def test_the_parser_is_not_asked_where_each_statement_of_a_long_line_is(monkeypatch):
    asked, lines = [], syntax_trees._lines
    monkeypatch.setattr(syntax_trees, "_lines", lambda node: asked.append(node) or lines(node))
    outline = read_outline("a.js", b"f([1]);" * 200 + b"\ng(\n2);\n" + b"h([3]);" * 200)
    places = {(s.tokens[0], s.first, s.last) for s in outline.statements if s.tokens[0] in "fgh13"}
    assert places == {("f", 1, 1), ("1", 1, 1), ("g", 2, 3), ("h", 4, 4), ("3", 4, 4)}
    assert len(asked) < len(outline.statements) / 5


@pytest.mark.parametrize("part", ["<!-- ", "a/", "f(", "a."])
def test_an_endless_expression_is_compared_without_a_syntax_tree(judged, monkeypatch, part):
    monkeypatch.delattr("gitmem.evidence.syntax_trees.SgRoot")
    before = "TIMEOUT = 30\n" + part * 2000
    assert judged("a.py", before, before.replace("30", "60"), "TIMEOUT is 30").state == "stale"


def test_a_long_string_of_data_still_gets_a_syntax_tree(judged):
    before = f'LOGO = "{"abcde/fgh+" * 2000}"\ndef wait():\n    sleep(30)\n'
    assert judged("a.py", before, before.replace("30", "(30)"), "It is 30", symbol="wait").state == "fresh"


def test_a_long_run_in_a_long_file_is_settled_by_its_digest(judged, monkeypatch):
    monkeypatch.delattr("gitmem.evidence.judging.compare")
    before = "".join(f"step({number})\n" for number in range(1200))
    assert judged("a.py", before, "start()\n" + before, "It takes steps", lines=(300, 700)).state == "fresh"
