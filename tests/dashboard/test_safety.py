"""Who may reach the dashboard, what it shows, and what it refuses."""

import os
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from gitmem.collections import archive
from gitmem.dashboard.open_projects import ProjectFolder
from gitmem.sharing import projects
from gitmem.util import limits
from support import Project, workspace


def test_every_request_needs_this_launchs_token(site, launch, project, memories):
    other = launch(project.root)
    borrowed = site.cookie.partition("=")[0] + "=" + other.cookie.partition("=")[2]

    for path in (
        "/",
        "/projects",
        f"{site.base}/version",
        "/nowhere",
        "/?token=",
        "/?token=%C3%A9",
    ):
        assert site.ask(path).status == 403, path
    assert site.ask("/", Cookie=borrowed).status == 403
    assert site.ask(f"/?{urlsplit(other.dashboard.url).query}").status == 403
    assert site.ask(f"{site.base}/do/add", "text=Planted", Origin=site.origin).status == 403
    assert memories.list() == []
    assert site.get("/").status == 200


def test_for_a_script_the_token_becomes_a_cookie_and_leaves_the_address(site):
    answer = site.ask(f"{site.base}/browse?q=vpn&{urlsplit(site.dashboard.url).query}")

    assert answer.headers["location"] == f"{site.origin}{site.base}/browse?q=vpn"
    assert "HttpOnly" in answer.headers["set-cookie"] and "SameSite=strict" in answer.headers["set-cookie"]


def test_the_address_given_to_the_browser_works_once(site):
    path = f"/?{urlsplit(site.dashboard.single_use_url).query}"

    assert [site.ask(path).status, site.ask(path).status] == [303, 403]


def test_another_host_or_origin_is_refused_even_with_the_cookie(site, memories):
    port, add = urlsplit(site.origin).port, f"{site.base}/do/add"

    for host in (f"example.com:{port}", f"127.0.0.1.example.com:{port}", "127.0.0.1"):
        assert site.ask("/", Cookie=site.cookie, Host=host).status == 403
    for origin in ("http://example.com", "null", f"http://127.0.0.1:{port + 1}"):
        assert site.ask("/", Cookie=site.cookie, Origin=origin).status == 403
        assert site.ask(add, "text=Planted", Cookie=site.cookie, Origin=origin).status == 403
    assert site.ask(add, "text=Planted", Cookie=site.cookie).status == 403
    assert site.get("do/add", text="Planted").status == 405
    assert memories.list() == []
    assert site.ask("/", Cookie=site.cookie, Host=f"localhost:{port}").status == 200


def test_every_answer_carries_a_strict_policy(site):
    for answer in (
        site.get("/"),
        site.get("/static/main.js"),
        site.get("/nowhere"),
        site.ask("/"),
        site.do("add"),
    ):
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy and "http" not in policy
        assert answer.headers["x-content-type-options"] == "nosniff"


def test_a_request_past_the_limit_is_refused_unread(site):
    headers = {"Cookie": site.cookie, "Origin": site.origin, "Content-Length": str(limits.REQUEST_BYTES + 1)}

    assert site.ask(f"{site.base}/do/add", "", **headers).status == 413


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_no_file_outside_the_repository_is_shown(site, project, memories, tmp_path):
    outside = tmp_path / "diary.md"
    outside.write_text("- The safe opens with a gooseberry.\n")
    linked = memories.remember("TIMEOUT is 30", files=["config.py"]).memory
    project.write({"config.py": None, "docs/own.md": "- Deploys need the VPN.\n"})
    for name in ("config.py", "CLAUDE.md", "docs/diary.md"):
        (project.root / name).symlink_to(outside)
    (project.root / "up").symlink_to(tmp_path)
    (project.root / ".git/notes.md").write_text(outside.read_text())

    paths = ("", "docs", ".", "../diary.md", outside, "up/diary.md", "up", ".git/notes.md", "~", "a\0b")
    answers = [
        *(site.get("import", path=path) for path in paths),
        site.get("inbox"),
        site.get(f"memory/{linked.id}"),
        site.get("/projects", **{"in": tmp_path}),
    ]

    assert [answer.status for answer in answers] == [200] * len(answers)
    assert not any("gooseberry" in answer.text for answer in answers)
    assert "Deploys need the VPN" in answers[1].text and "diary" not in answers[-1].text
    assert site.do("add", text="About the diary", links="../diary.md").status == 400
    assert site.get("/static/..%2Fguard.py").status == 404


def test_only_a_listed_repository_can_be_opened(site, tmp_path):
    other = Project.create(tmp_path / "other")
    page = f"/{ProjectFolder('other', other.root, True, True).key}/inbox"

    assert site.get(page).status == 404
    projects.add(other.root)
    assert site.get(page).status == 200
    projects.remove(other.root)
    assert site.get(page).status == 404


def test_only_a_web_address_becomes_a_link(site, memories):
    archive.add(workspace(memories), "One finding", source="javascript:alert(1)", evidence="full")
    archive.add(workspace(memories), "Another", source="doi:10.1000/182", evidence="full")

    page = site.get("archive").text

    assert 'href="javascript' not in page and 'href="https://doi.org/10.1000/182"' in page


@pytest.mark.parametrize("action", ["confirm", "edit", "replace", "discard"])
def test_a_memory_that_changed_since_the_page_loaded_is_left_alone(site, memories, stale, action):
    seen = [site.seen(memory) for memory in stale]
    memories.edit(stale[1].id, "RETRIES is 5")
    before = memories.list(all=True)

    answer = site.do(action, seen=seen[1:] if action in ("edit", "replace") else seen, text="Mine")

    assert (answer.status, answer.json["text"]) == (409, "RETRIES is 5")
    assert memories.list(all=True) == before


def test_code_that_changed_since_the_page_loaded_is_not_vouched_for(site, project, memories, stale):
    seen = site.seen(stale[0])
    project.write({"config.py": "TIMEOUT = 90\nRETRIES = 5\n"})

    assert site.do("confirm", seen=seen).status == 409
    assert site.do("confirm", seen=stale[0].id).status == 409
    assert len(memories.check()) == 2


def test_an_undo_leaves_a_later_change_alone(site, memories, stale):
    token = site.do("edit", seen=site.seen(stale[0]), text="TIMEOUT is 60").json["undo"]
    memories.edit(stale[0].id, "TIMEOUT is 60 seconds")

    assert site.do("undo", token=token).status == 409
    assert memories.show(stale[0].id)[0].text == "TIMEOUT is 60 seconds"


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_the_command_prints_its_loopback_address_once_it_listens(project):
    command = [sys.executable, "-m", "gitmem_cli", "ui", "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project.root, **pipes) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            with socket.create_connection((address.hostname, address.port)) as connection:
                connection.sendall(
                    f"GET /?{address.query} HTTP/1.0\r\nHost: {address.netloc}\r\n\r\n".encode()
                )
                assert b" 303 " in connection.recv(100)
            taken = project.mem("ui", "--no-open", "--port", address.port, code=2)
        finally:
            server.send_signal(signal.SIGINT)
            try:
                errors = server.communicate(timeout=20)[1]
            finally:
                server.kill()

    assert address.hostname == "127.0.0.1" and "Traceback" not in errors
    assert "hint:" in taken.stderr and not taken.stdout


def test_it_binds_to_loopback_only(site):
    assert site.dashboard._socket.getsockname()[0] == "127.0.0.1"
