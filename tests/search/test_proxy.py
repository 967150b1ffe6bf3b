"""The model's download and the endpoint, through a SOCKS proxy on loopback that leads only to our own mocks."""

import os
import select
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fake_endpoint import FakeEndpoint
from gitmem.upkeep.models.endpoint import Endpoint


class Socks(socketserver.BaseRequestHandler):
    """SOCKS 5 without a login. Whatever name is asked for, it connects to the server's `port`."""

    def handle(self):
        client = self.request
        client.recv(257), client.sendall(b"\5\0")
        request = client.recv(262)
        self.server.names.append(request[5:-2].decode())
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(("127.0.0.1", self.server.port)) as target:
            while True:
                source = select.select([client, target], [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                (target if source is client else client).sendall(data)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "a" * 40, "ETag": "tag", "Content-Length": 2}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")

    def log_message(self, *args):
        pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("HF_")]:
        monkeypatch.delenv(name)
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks)
    server.names, server.daemon_threads = [], True
    with serving(server):
        yield server


def test_the_model_is_fetched(proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{proxy.server_address[1]}/")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.invalid")
    with serving(HTTPServer(("127.0.0.1", 0), Hub)) as hub:
        proxy.port = hub.server_port
        # A process of its own, since the hub reads the environment when it is imported.
        code = "from gitmem.search.model import fetch_model; print(fetch_model('some/model').tokenizer.read_text())"
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.stdout == "{}\n" and set(proxy.names) == {"hub.invalid"}, done.stderr


@pytest.mark.parametrize("scheme", ["socks5h", "socks"])
def test_the_endpoint_is_reached(proxy, monkeypatch, scheme):
    address = f"{scheme}://127.0.0.1:{proxy.server_address[1]}"
    monkeypatch.setenv("ALL_PROXY", address)
    fake = FakeEndpoint()
    proxy.port, fake.replies = fake.server_port, ["hello"]
    assert Endpoint("http://model.invalid/v1", "any", 10).ask("Hi", {}) == "hello"
    assert proxy.names == ["model.invalid"] and os.environ["ALL_PROXY"] == address
    fake.close()
