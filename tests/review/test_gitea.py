"""Pull requests on a real host: a Gitea of our own, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from base64 import b64encode
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="needs gitea, which conda-forge has")
CONFIG = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def call(self, method, path, **body):
        """It starts, and learns of a pushed branch and of whether it can merge, a moment late."""
        headers = {"Authorization": f"token {self.token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = Request(f"{self.url}/api/v1/{path}", data, headers, method=method)
        deadline = time.monotonic() + 60
        while True:
            try:
                with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
                    return json.loads(response.read() or "null")
            except URLError as error:
                is_early = not isinstance(error, HTTPError) or error.code in (404, 405)
                assert is_early and time.monotonic() < deadline, error
                time.sleep(0.2)

    def repo(self, method, path, **body):
        return self.call(method, f"repos/team/project/{path}", **body)


@pytest.fixture
def gitea(tmp_path, monkeypatch):
    folder = tmp_path / "gitea"
    folder.mkdir()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    (folder / "app.ini").write_text(CONFIG.format(port=port, folder=folder))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    command = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    subprocess.run([*command, "migrate"], check=True, capture_output=True)
    user = ("--username=team", "--email=team@example.com", f"--password={os.urandom(9).hex()}")
    create = ("admin", "user", "create", *user, "--must-change-password=false", "--access-token")
    said = subprocess.run([*command, *create], check=True, capture_output=True, text=True).stdout
    token = next(row.split()[-1] for row in said.splitlines() if "Access token" in row)
    with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            yield Gitea(f"http://127.0.0.1:{port}", token)
        finally:
            server.kill()


def test_six_pull_requests_merge_without_a_conflict(author, approved, gitea, run_action):
    gitea.call("POST", "user/repos", name="project", default_branch="main")
    author.git("remote", "set-url", "origin", f"{gitea.url}/team/project.git")
    author.git("config", "http.extraHeader", f"Authorization: token {gitea.token}")
    ids = {}
    for number in range(1, 7):
        author.branch(f"work-{number}")
        ids[number] = [author.remember(f"Fact {fact} of branch {number}") for fact in range(3)]
        author.commit_with_hook({f"code-{number}.txt": "code"})
    paths = author.files()
    author.git("push", "-q", "origin", "refs/heads/*:refs/heads/*", "refs/gitmem/memory")
    for number in ids:
        gitea.repo("POST", "pulls", base="main", head=f"work-{number}", title=f"Work {number}")

    edited, deleted, _ = ids[6]
    blobs = {id: author.git("rev-parse", f"HEAD:{paths[id]}") for id in (edited, deleted)}
    content = b64encode(author.read(paths[edited]).replace("Fact 0", "A better fact").encode()).decode()
    gitea.repo("PUT", f"contents/{paths[edited]}", branch="work-6", sha=blobs[edited], content=content)
    gitea.repo("DELETE", f"contents/{paths[deleted]}", branch="work-6", sha=blobs[deleted])

    for head in (author.git("rev-parse", "HEAD"), gitea.repo("GET", "branches/work-6")["commit"]["id"]):
        run_action(
            gitea.url,
            "team/project",
            f"{gitea.url}/api/v1",
            head,
            TOKEN=gitea.token,
            BRANCH="work-6",
            NUMBER="6",
        )
    (comment,) = gitea.repo("GET", "issues/6/comments")
    assert "A better fact of branch 6" in comment["body"]

    for number, how in zip(ids, ("merge", "rebase", "squash") * 2, strict=True):
        gitea.repo("POST", f"pulls/{number}/merge", Do=how)
    assert all(pull["merged"] for pull in gitea.repo("GET", "pulls?state=all"))
    author.git("switch", "-q", "main")
    author.git("pull", "-q", "origin", "main")
    state = author.state()
    assert state.pop(deleted)[3:] == (False, "elsewhere") and state[edited][0] == "A better fact of branch 6"
    assert len(state) == 19 and {found[2:4] for found in state.values()} == {("active", True)}
