"""No local file that is not a store can stop the work."""

import sqlite3
from contextlib import closing

import pytest

from gitmem.git.repository import Repository
from gitmem.setup import doctor, ledger
from gitmem.sharing import projects, state
from gitmem.util import damaged_files
from gitmem.util.places import user_data_dir
from gitmem_hooks import installer
from support import workspace

HARMS = {
    "later pages": lambda content: content[:4096] + b"\xa5" * (len(content) - 4096),
    "later pages zeroed": lambda content: content[:4096].ljust(len(content), b"\0"),
    "all": lambda content: b"\xa5" * len(content),
    "cut": lambda content: content[: len(content) // 2 + 1],
}


@pytest.fixture
def local(project):
    """The path of local.sqlite, in a clone that has saved and searched."""
    with project.open() as memories:
        memories.remember("Deploys need the VPN", files=["config.py"])
        memories.recall("vpn")
    return project.root / ".git/gitmem/local.sqlite"


def damage_table(path, table):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)


@pytest.mark.parametrize("harm", HARMS)
def test_work_goes_on_after_harm_to_every_local_file(project, local, harm):
    for file in local.parent.rglob("*"):
        if file.is_file():
            file.write_bytes(HARMS[harm](file.read_bytes()))
    memories = project.open()
    assert [memory.text for memory in memories.recall("vpn").memories] == ["Deploys need the VPN"]
    assert memories.remember("Releases are on Tuesdays").memory.written_here
    assert memories.status().active == 2
    (notice,) = damaged_files.take_notices(local.parent)
    assert "local.damaged" in notice
    assert damaged_files.take_notices(local.parent) == []


def test_damage_to_the_use_counts_does_not_cost_the_record_of_what_was_written_here(project, local):
    damage_table(local, "queries")
    project.open().recall("vpn")
    assert local.with_suffix(".damaged").exists()
    assert project.open().list()[0].written_here


def test_a_running_process_moves_to_the_new_file(project, local):
    running = project.open()
    running.list()
    damage_table(local, "queries")
    project.open().recall("vpn")
    id = running.remember("Releases are on Tuesdays").memory.id
    assert project.open().show(id)[0].written_here


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"[]", b'{"projects": 1, "files": [], "purged": 1}'])
def test_a_damaged_json_file_is_set_aside(memories, content):
    ws = workspace(memories)
    user_data_dir().mkdir(parents=True)
    for path in (
        ws.directory / "sharing.json",
        user_data_dir() / projects.STATE,
        user_data_dir() / ledger.STATE,
    ):
        path.write_bytes(content)
    assert [check.status for check in doctor.local_files(ws)] == ["warning"] * 3
    assert state.load(ws.repo).purged == {}
    assert (user_data_dir() / "installed.damaged").read_bytes() == content


def test_hook_settings_that_git_cannot_parse_are_set_aside(project):
    project.git("config", "core.hooksPath", ".githooks")
    installer.install(project.root)
    project.write({"docs/index.md": ""})
    home = project.root / ".git/gitmem"
    for file in home.glob("hooks*.config"):
        file.write_bytes(b"\xa5" * 40)
    assert Repository.discover(project.root / "docs").root == project.root
    assert project.git("config", "core.hooksPath") == ".githooks"
    assert "hooks.config was damaged" in damaged_files.take_notices(home)[0]
    assert installer.inspect(project.root).problems
    installer.install(project.root)
    assert not installer.inspect(project.root).problems


def test_the_next_command_tells_once_and_doctor_until_it_is_deleted(project, local):
    damage_table(local, "written")
    first = project.mem("list")
    assert "Deploys need the VPN" in first.stdout
    assert "may read as unapproved" in first.stderr
    doctor = project.mem("doctor", code=None)
    assert ("local.sqlite was damaged" in doctor.stdout, doctor.stderr) == (True, "")


def test_doctor_finds_damage_that_no_command_has_met(project, local):
    damage_table(local, "queries")
    (check,) = doctor.local_files(workspace(project.open()))
    assert "local.sqlite was damaged" in check.detail


def test_an_agent_is_told_once(project, local):
    damage_table(local, "queries")
    with project.mcp() as client:
        replies = [client.call("recall", query="vpn") for _ in range(2)]
    assert ["local.sqlite was damaged" in reply for reply in replies] == [True, False]
