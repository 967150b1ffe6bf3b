"""A real dashboard on a free loopback port, and a plain HTTP client for it."""

import http.client
import json
import os
import re
import shutil
import threading
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from dashboard.browsing import share
from gitmem.catching_up import sync
from gitmem.dashboard import open_projects
from gitmem.dashboard.open_projects import OpenProjects
from gitmem.dashboard.server import Dashboard
from gitmem.sharing.init import init, plan_init
from support import Project, workspace


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Site:
    def __init__(self, start, port=0):
        projects = OpenProjects(start)
        self.dashboard = Dashboard(projects, port)
        self.thread = threading.Thread(target=self.dashboard.serve)
        self.thread.start()
        address = urlsplit(self.dashboard.url)
        self.host, self.origin = address.netloc, f"http://{address.netloc}"
        self.base = next(
            (f"/{place.key}" for place in projects.places() if place.path == projects.launched), ""
        )
        self.cookie = self.ask(f"/?{address.query}").headers["set-cookie"].partition(";")[0]

    def ask(self, path, body=None, **headers):
        """With no headers but those given."""
        connection = http.client.HTTPConnection(self.host)
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        answer = Answer(response.status, response.headers, response.read().decode())
        connection.close()
        return answer

    def get(self, page, /, **query):
        path = page if page.startswith("/") else f"{self.base}/{page}"
        return self.ask(f"{path}?{urlencode(query)}", Cookie=self.cookie)

    def do(self, name, **form):
        path = name if name.startswith("/") else f"{self.base}/do/{name}"
        return self.ask(path, urlencode(form, doseq=True), Cookie=self.cookie, Origin=self.origin)

    def seen(self, memory):
        return re.search(r'data-seen="([^"]+)"', self.get(f"memory/{memory.id}").text)[1]

    def listed(self, **query):
        return re.findall(r'data-item="(\w+)"', self.get("browse", **query).text)


@pytest.fixture
def launch(monkeypatch):
    # On a busy machine, any page could come as the frame alone.
    monkeypatch.setattr(open_projects, "FIRST_WAIT_SECONDS", 60)
    monkeypatch.setattr(open_projects, "LATER_WAIT_SECONDS", 60)
    sites = []
    yield lambda *where: sites.append(Site(*where)) or sites[-1]
    for site in sites:
        site.dashboard.stop()
        site.thread.join()


@pytest.fixture
def site(launch, project):
    return launch(project.root)


@pytest.fixture
def stale(project, memories):
    """Two memories that a commit made stale, newest first."""
    retries = memories.remember("RETRIES is 3", files=["config.py::RETRIES"]).memory
    timeout = memories.remember("TIMEOUT is 30", files=["config.py::TIMEOUT"], tags=["network"]).memory
    project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 5\n"}, "Be more patient")
    return timeout, retries


@pytest.fixture
def teammate(project, memories, tmp_path):
    """Another person's memories, shared with the project's through a remote."""
    remote = Project.create(tmp_path / "remote.git", "--bare")
    project.git("remote", "add", "origin", str(remote.root))
    project.git("push", "-qu", "origin", "main")
    theirs = remote.clone(tmp_path / "teammate", name="Teammate").open()
    for each in (memories, theirs):
        init(workspace(each), plan_init(workspace(each)))
    return theirs


@pytest.fixture
def approved(project, memories, teammate):
    """A memory that has passed review, and that the teammate has too."""
    memory = memories.remember("TIMEOUT is 30", files=["config.py::TIMEOUT"]).memory
    sync(workspace(memories), folder=True)
    project.commit()
    project.git("push", "-q")
    Project(teammate.root).git("pull", "-q")
    share(memories, teammate)
    return memory


@pytest.fixture(scope="module")
def browser():
    # Ubuntu's Chromium is a snap, which cannot reach the profile that Playwright makes.
    names = ("google-chrome", "chromium", "chromium-browser")
    if not (executable := next(filter(None, map(shutil.which, names)), None)):
        give_up = pytest.fail if os.environ.get("GITMEM_REQUIRE_BROWSER") else pytest.skip
        give_up("There is no Chromium on PATH. On Debian: apt-get install chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser, site):
    """Opens a page. The test fails on a script error, a breach of the policy, or a request to anywhere else."""
    context = browser.new_context()
    page, problems = context.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Security Policy" in message.text and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(site.origin) or problems.append(request.url))

    def visit(path=None):
        token = site.dashboard.url.partition("?")[2]
        page.goto(
            f"{site.origin}{site.base}/{path}{'&' if '?' in path else '?'}{token}"
            if path
            else site.dashboard.url
        )
        return page

    yield visit
    context.close()
    assert not problems
