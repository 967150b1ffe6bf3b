"""How to start each memory server on a private store, and how to read its replies."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PROJECT = "bench"


class Product:
    """`peers` is the folder that peers.sh filled. All that the product stores lies under `home`."""

    saved = found = None  # patterns for the id in a save's reply, and for those in a recall's

    def __init__(self, peers, home):
        self.peers, self.home, self.repo = peers, home, home / PROJECT
        if not self.repo.exists():
            self.repo.mkdir(parents=True)
            (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")
            self.run("git", "init", "-q", "-b", "main")

    def program(self, name):
        return str(self.peers / self.name / "bin" / name)

    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if re.match("PATH$|HF_|ORT_", name)}
        return (
            inherited
            | {"HOME": str(self.home), "LANG": "C.UTF-8", "HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1"}
            | self.settings()
        )

    def run(self, *command, input=""):
        options = {"cwd": self.repo, "env": self.environment(), "input": input, "text": True}
        return subprocess.run(command, capture_output=True, check=True, **options)

    def recall(self, query):
        return "recall", {"query": query}

    def saved_id(self, reply):
        found = re.match(self.saved, reply)
        return found and found[1]

    def found_ids(self, reply):
        return re.findall(self.found, reply, re.MULTILINE)

    def recall_command(self, query):
        return None

    def daemons(self):
        return []

    def stop(self):
        """End what the server left running."""


class Gitmem(Product):
    name = "gitmem"
    saved, found = r"(?:Saved|Already known) \[([0-9a-f]+)\]", r"^\[([0-9a-f]+)\] "
    models = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))

    def program(self, name="git-mem"):
        return str(Path(sys.executable).parent / name)

    def server(self):
        return [self.program(), "mcp"]

    def settings(self):
        return {"HF_HOME": self.models}

    def remember(self, text):
        return "remember", {"text": text}

    def recall_command(self, query):
        return [self.program(), "recall", query]


class Baseline(Gitmem):
    """Another version of gitmem, installed in the virtual environment PEERS/baseline."""

    name = "baseline"

    def program(self, name="git-mem"):
        return Product.program(self, name)


class Mnemolith(Product):
    name = "mnemolith"
    saved, found = r"(?:Saved|Already known) as (m\d+)", r"^\[(m\d+)\] \(similarity"

    def __init__(self, peers, home):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        super().__init__(peers, home)
        self.data = home / ".mnemolith"
        with suppress(FileExistsError):
            self.data.mkdir()
            (self.data / "models").symlink_to(peers / "models")

    def server(self):
        return [self.program("mnemolith"), "serve"]

    def settings(self):
        return {"MNEMOLITH_PORT": str(self.port), "MNEMOLITH_NO_JAVA_DOWNLOAD": "1"}

    def remember(self, text):
        return "remember", {"fact": text}

    def recall_command(self, query):
        return [self.program("mnemolith"), "recall", query]

    def daemons(self):
        file = self.data / "engine.pid"
        return [int(pid) for pid in file.read_text().split()] if file.exists() else []

    def stop(self):
        if self.daemons():
            self.run(self.program("mnemolith"), "stop")


class Erinys(Product):
    """With distillation off, so that one save is one memory."""

    name = "erinys"

    def server(self):
        return [self.program("erinys-memory")]

    def settings(self):
        return {
            "ERINYS_AUTO_DISTILL": "0",
            "ERINYS_DISTILL_USE_LLM": "0",
            "FASTEMBED_CACHE_PATH": str(self.peers / "models"),
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_TELEMETRY_MODE": "off",
        }

    def remember(self, text):
        return "erinys_save", {"title": text[:60], "content": text, "project": PROJECT}

    def recall(self, query):
        return "erinys_search", {"query": query, "project": PROJECT}

    def saved_id(self, reply):
        data = json.loads(reply)["data"]
        return data and str(data["id"])

    def found_ids(self, reply):
        data = json.loads(reply)["data"]
        return [str(row["id"]) for row in data["results"]] if data else []

    def recall_command(self, query):
        return [self.program("erinys"), "search", query, "--project", PROJECT, "--json"]


class Frugal(Product):
    name = "frugal"
    saved, found = r"Stored #(\d+)", r"^#(\d+) \["

    def server(self):
        return [self.program("frugal-memory")]

    def settings(self):
        return {"MEMORY_LANG": "en", "MEMORY_FC_AUS": "1"}

    def remember(self, text):
        return "remember", {"text": text, "tags": PROJECT, "kind": "decision"}


PRODUCTS = {kind.name: kind for kind in (Gitmem, Baseline, Mnemolith, Erinys, Frugal)}
