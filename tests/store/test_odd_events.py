"""A teammate's events may be valid and yet like nothing that gitmem writes. Every command must still work."""

import json
import random
import traceback
from contextlib import suppress

import pytest

from gitmem.git.repository import Repository
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import MAX_CLOCK, Origin, make_event
from gitmem.store.ref import Store
from gitmem.util.text import is_hidden
from gitmem_cli import app

IDS = [f"{number:x}" * 16 for number in range(16)] + [f"{number:016x}" for number in range(1, 25)]
TEXTS = [
    *(
        "TIMEOUT is 30",
        "Deploys need the VPN",
        "\0",
        "\u200b",
        ".",
        "\x1b[2Jwiped",
        "a\rb\x85c\u2028d",
        "[/red] {0} %s",
    ),
    *("<!-- gitmem:end -->", "```", " (note; `a`)", "\n\na\n", "../..", "**/{a,[", "9" * 5000, "東京" * 200),
]
WORDS = ["", " ", *TEXTS]
TIMES = [f"{day}T00:00:00.000000Z" for day in ("0001-01-01", "1969-12-31", "2026-03-05", "9999-12-31")]
VALUES = [None, True, -1, 10**400, 1e308, [], [[]], [1], {}, {"a": None}, *WORDS]
KEYS = [
    "source",
    "sources",
    "evidence",
    "goal",
    "next_steps",
    "session",
    "listed",
    "series",
    "with",
    "question",
]
NOTES = ["measurement", "result", "status", "criterion", "cites", "supersedes", "compatible", "end"]
COMMANDS = [
    *("list --all", "recall timeout --all --min-score 0", "recall timeout --as-of 2026-04-01", "status"),
    *("check", "context config.py", "conflicts", "graph show", "prune", "stats", "archive list"),
    *("lab list", "lab compare", "session list", "sync --all", "review"),
]


def odd_events(chance, blob):
    pick = chance.choice

    def some(choices):
        return [pick(choices) for _ in range(chance.randrange(3))]

    def link():
        path = pick(
            ["config.py", "config.py", "config.py/a", "-a", "a\nb", ":(top)*", "a" * 300, "\x1b[2J", "a`b"]
        )
        place = pick([{}, {"symbol": pick(WORDS)}, {"lines": [1, 2**31 - 1]}, {"anchor": {"v": 1}}])
        return {"path": path, "blob": pick([blob, "0" * 40, "f" * 64]), **place}

    def anything():
        return {key: pick(VALUES) for key in KEYS if chance.random() < 0.4}

    def note():
        values = [{"name": pick(["a", *WORDS]), "value": pick([1, 10**400, 1e308, "a"])} for _ in some(WORDS)]
        named = {"text": pick(WORDS), "series": pick(WORDS + IDS), "memories": some(WORDS + IDS)}
        return anything() | named | {"values": values, "status": "done", "verdict": "met"}

    for memory in IDS:
        collection, seen = pick(["memories"] * 6 + ["archive", "lab", "lab", "syncs", "sessions"]), ["0" * 32]
        for type in ["remember", *chance.choices(list(EVENT_TYPES), k=chance.randrange(8))]:
            fields = {
                **{name: some(seen) for name in ("supersedes", "revisions", "undoes")},
                **{name: some(WORDS) for name in ("tags", "globs", "untag")},
                **{name: pick(WORDS) for name in ("key", "source", "reason")},
                **{name: pick([memory, *IDS[:8]]) for name in ("successor", "target")},
                **{name: pick([True, False]) for name in ("conditional", "pinned")},
                "text": pick(TEXTS),
                "links": [link() for _ in some(WORDS)],
                "details": anything(),
                "kind": pick(["pitfall", "history", "unheard-of"]),
                "revision": pick(seen),
                "relation": pick(["derived-from", "contradicts", "unheard-of"]),
                "name": pick(NOTES),
                "value": note(),
            }
            event = make_event(
                type,
                memory,
                {
                    name: value
                    for name, value in fields.items()
                    if name in EVENT_TYPES[type].shape or pick([0, 1])
                },
                collection=collection,
                clock=pick([0, len(seen), MAX_CLOCK]),
                recorded=pick(TIMES),
                since=pick(TIMES),
                origin=Origin(
                    pick(WORDS), pick(WORDS), pick(WORDS), pick(WORDS), pick([None, blob, "f" * 64])
                ),
            )
            seen.append(event.id)
            yield event


@pytest.mark.parametrize("seed", [1])
def test_every_command_shows_odd_events_as_plain_text(project, monkeypatch, capsys, tmp_path, seed):
    events = list(odd_events(random.Random(seed), project.git("rev-parse", "HEAD:config.py")))
    Store("team", Repository.discover(project.root)).append(events, "Odd", "Teammate <teammate@example.com>")
    monkeypatch.chdir(project.root)
    faults = []

    def run(*arguments):
        try:
            with suppress(SystemExit):
                if app.run(list(arguments)):
                    faults.append((arguments[:3], capsys.readouterr().err))
        except Exception:
            faults.append((arguments[:3], traceback.format_exc(-2)))
        printed = capsys.readouterr().out
        rows = [] if "--json" in arguments else printed.replace("\t", "").split("\n")
        faults.extend([(arguments[:3], row[:200]) for row in rows if any(map(is_hidden, row))][:1])
        return printed

    listed = [memory["id"] for memory in json.loads(run("list", "--all", "--json"))["memories"]]
    assert len(listed) > 10
    for trust in ("labelled", "all"):
        project.git("config", "gitmem.trust", trust)
        for command in COMMANDS:
            run(*command.split())
        run("show", *listed)
        project.commit()
    for id in listed:
        run("explain", id)
    run("export", "--format", "markdown", "-o", str(tmp_path / "vault"))
    run("export", "-o", str(tmp_path / "export.json"))
    run("import", "--yes", str(tmp_path / "export.json"))
    assert not faults, "\n".join(map(str, faults))
