"""What a release stored opens, whole, in every later one. Never regenerate a folder that was released."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import FORMAT_VERSION
from promises.frozen_team import LAYOUTS, thaw
from support import Project

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
WITHOUT_A_FILE = "Releases are on Fridays"


def holds(found, expected):
    """Whether `found` says all that `expected` does. Later releases may add fields."""
    if isinstance(expected, dict):
        return all(key in found and holds(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(any(holds(f, e) for f in found) for e in expected)
    return found == expected


def as_reviewed(expected):
    """Review now serves only what has a file, and counts one's own change on another branch as proposed."""
    if isinstance(expected, list):
        return list(map(as_reviewed, expected))
    if not isinstance(expected, dict):
        return expected
    skipped = {"freshness", "conflicts"} if expected.get("text") == WITHOUT_A_FILE else set()
    skipped |= {"proposed"} if expected.get("proposed") == [] else set()
    return {key: as_reviewed(value) for key, value in expected.items() if key not in skipped}


def checkout(stored, folder):
    """The code, with AGENTS.md on main, and the branch on which it changed."""
    project = Project.create(folder, "--initial-branch=empty")
    project.git("fetch", "-q", str(stored / "code.bundle"), "refs/heads/*:refs/heads/*")
    project.git("switch", "-q", "faster")
    return project


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_the_stores_open_whole(stored, tmp_path):
    project = checkout(stored, tmp_path / "project")
    (home := project.root / ".git/gitmem").mkdir()
    with closing(sqlite3.connect(home / "local.sqlite")) as local:
        local.executescript((stored / "local.sql").read_text(encoding="utf-8"))
    project.git("config", "gitmem.userStore", str(tmp_path / "user.git"))
    places = {"team": project.root / ".git", "private": home / "private.git", "user": tmp_path / "user.git"}
    for scope, place in places.items():
        store = Project(place) if place.exists() else Project.create(place, "--bare")
        store.git("fetch", "-q", str(stored / f"{scope}.bundle"), "refs/gitmem/*:refs/gitmem/*")

    assert project.json("status")["skipped"] == []
    for branch, answers in json.loads((stored / "expected.json").read_text(encoding="utf-8")).items():
        project.git("switch", "-q", branch)
        for command, expected in answers.items():
            found = project.json(*command.split())
            assert holds(found, as_reviewed(expected)), f"{command} on {branch}: {found}"
    project.git("config", "gitmem.trust", "all")
    (unfiled,) = (memory for memory in project.open().list() if memory.text == WITHOUT_A_FILE)
    assert (unfiled.freshness, unfiled.conflicts[0].text) == ("unlinked", "Releases are on Mondays")


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
@pytest.mark.parametrize("way", ["backup", "export"])
def test_a_backup_and_an_export_come_back_whole(stored, tmp_path, way):
    project = checkout(stored, tmp_path / "project")
    copy = shutil.copytree(stored, tmp_path / "copy")
    project.mem(
        *(("backup", "restore", copy) if way == "backup" else ("import", copy / "export.json", "--yes"))
    )

    def events(export):
        records = [*export["memories"], *(r for listed in export["collections"].values() for r in listed)]
        # This clone may have derived an event by itself, under the same id.
        return {e.get("derived") or json.dumps(e, sort_keys=True) for r in records for e in r["events"]}

    before = events(json.loads((stored / "export.json").read_text(encoding="utf-8")))
    assert before - events(project.json("export")) == set()


def test_the_current_format_has_a_store_with_every_event_type():
    export = (Path(__file__).parent / f"format-{FORMAT_VERSION}/export.json").read_text(encoding="utf-8")
    memories = json.loads(export)["memories"]
    assert {event["type"] for memory in memories for event in memory["events"]} == set(EVENT_TYPES)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_team_in_the_middle_of_review_opens_whole(layout, tmp_path):
    _, author, expected = thaw(layout, tmp_path)
    ids, on_main = expected["ids"], expected["branches"]["main"]
    memories = author.open()

    found = {memory["id"]: memory for memory in author.json("list", "--all")["memories"]}
    served = {memory.id for memory in memories.recall("anything", min_score=0, limit=50).memories}

    assert memories.status().skipped == []
    assert holds({name: found[id] for name, id in ids.items()}, expected["memories"])
    assert sorted(name for name, id in ids.items() if found[id]["approved"]) == on_main["approved"]
    assert served >= {ids[name] for name in on_main["approved"]}
    assert ids["left_out"] not in served
