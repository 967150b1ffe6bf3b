"""The action's own steps, against a local remote and a stand-in for GitHub's API."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the action runs on Linux and macOS")


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, self.server.comments)

    def do_POST(self):
        if self.headers["Authorization"] != "Bearer writes":
            self.reply(403, {})
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.command == "POST":
            assert self.path == "/repos/remote.git/issues/7/comments"
            self.server.comments.append({"id": len(self.server.comments), "user": {"type": "Bot"}, **body})
        else:
            self.server.comments[int(self.path.rpartition("/issues/comments/")[2])].update(body)
        self.reply(200, {})

    do_PATCH = do_POST

    def reply(self, code, document):
        self.send_response(code)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        forged = {"user": {"type": "User"}, "author_association": "NONE", "body": "<!-- gitmem:review -->\n"}
        server.comments = [{"id": 0, **forged}]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(team, author, api, run_action):
    def run(token):
        author.git("push", "-qf", "origin", "HEAD:refs/pull/7/head")
        places = (team.folder.as_uri(), "remote.git", f"http://127.0.0.1:{api.server_port}")
        return run_action(*places, author.git("rev-parse", "HEAD"), TOKEN=token, BRANCH="feature", NUMBER="7")

    return run


def test_it_summarises_annotates_and_keeps_one_comment(team, author, approved, api, run):
    author.git("push", "-q", "origin", "refs/gitmem/memory")
    author.branch()
    author.commit({"config.py": "RETRIES = 3\nTIMEOUT = 60\n"})
    log, summary = run(token="writes")
    title = f"This outdates memory {approved[0][:8]}"
    assert log == f"::warning file=config.py,line=2,title={title}::TIMEOUT is 30 seconds\n"
    assert "1 made stale" in summary and api.comments[1]["body"].endswith(summary)
    author.commit({"config.py": "RETRIES = 3\nTIMEOUT = 30\n"})
    run(token="writes")
    assert len(api.comments) == 2 and "changes no memory" in api.comments[1]["body"]


def test_it_works_with_a_read_only_token_and_without_the_ref(team, author, approved, api, run):
    author.branch()
    author.write({".gitmem/bazel.txt": "Builds use Bazel"})
    author.commit({"config.py": "TIMEOUT = 60\n"})
    log, summary = run(token="reads")
    assert "1 made stale, 1 added" in summary and "may not comment" in log
    assert len(api.comments) == 1 and "gitmem" not in team.remote.git("for-each-ref")
