"""Runs every command once with `--json`, in a story that fills each list that a command can print."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from fake_endpoint import FakeEndpoint
from gitmem_cli.app import run
from support import Project

CODE = "TIMEOUT = {}\nRETRIES = 3\n"
# It fits every question that is put to a model.
ANSWER = {"fact": "", "pattern": "Networks need access", "principle": "Check access first", "lessons": []}
ANSWER |= {"insight": "A call can take 90 seconds", "verdict": "compatible", "reason": "Two settings"}


class Tour:
    def __init__(self, folder):
        self.folder = folder
        self.command_lines = []
        self.remote = Project.create(folder / "remote.git", "--bare")
        self.project = self.remote.clone(folder / "project")

    def run(self, words, at=None):
        """What the command prints. It may report a finding, but no error."""
        out, err = io.StringIO(), io.StringIO()
        with chdir((at or self.project).root), redirect_stdout(out), redirect_stderr(err):
            try:
                code = run(words)
            except SystemExit as stop:
                code = stop.code
        assert code in (0, 1), f"{' '.join(words)}: {err.getvalue()}"
        self.command_lines.append(words)
        return out.getvalue()

    def mem(self, command, *args, at=None):
        return json.loads(self.run([*command.split(), *map(str, args), "--json"], at))

    def save(self, *args, **options):
        return self.mem("remember", *args, **options)["id"]

    def fill_the_stores(self):
        """Writes every event type, in every scope and collection."""
        self.project.commit(
            {"config.py": CODE.format(30), "CLAUDE.md": "# Rules\n\n- Run the linter on config.py\n"}
        )
        self.project.git("push", "-q", "origin", "main")
        self.mem("init", "--yes")
        for part in (
            self._memories,
            self._upkeep,
            self._thinking,
            self._collections,
            self._team,
            self._code_changes,
        ):
            part()
        return self

    def _memories(self):
        mem, save = self.mem, self.save
        self.timeout = save(
            "TIMEOUT is 30 seconds", "-f", "config.py::TIMEOUT", "-k", "interface", "-t", "net"
        )
        self.retries = save("RETRIES is 3", "-f", "config.py:2-2", "--key", "retries")
        self.vpn = save("Deploys need the VPN")
        save("Deploys need the VPN.")
        save("My editor wraps at 110 columns", "--scope", "private")
        save("I prefer short commit subjects", "--scope", "user")
        old = save("The queue holds 100 jobs")
        mem("replace", old, save("The queue holds 200 jobs"), "--reason", "It grew")
        mem("confirm", self.retries, "-f", "config.py")
        mem("edit", self.vpn, "Deploys need the office VPN")
        mem("forget", self.vpn, "--reason", "A slip")
        mem("restore", self.vpn)
        mem("move", save("The wiki is on the second floor"), "--scope", "private")
        mem("purge", save("This one must go"), "--yes")
        mem("import", "--yes")

    def _upkeep(self):
        mem = self.mem
        facts = ("Logs are kept for 30 days", "Logs are kept for 90 days", "The logs are kept for 90 days")
        (self.folder / "batch.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in facts))
        self.logs = [
            m["id"] for m in mem("remember", "--batch", self.folder / "batch.jsonl", "--relate")["memories"]
        ]
        mem("conflicts")
        mem("consolidate")
        mem("consolidate", *self.logs[1:])
        mem("resolve", *self.logs[:2], "--both")
        mem("label", self.vpn, "-k", "workflow", "-t", "ops")
        mem("graph link", self.retries, "depends-on", self.timeout)
        mem("graph link", self.vpn, "supports", self.retries)
        mem("graph unlink", self.vpn, self.retries)
        mem("session start", "Shorten the timeout")
        mem("session prompt", "Why is it slow?")
        mem("session summary", "--finding", "The server is slow", "--next", "Measure it")
        mem("session end")

    def _thinking(self):
        mem, endpoint = self.mem, FakeEndpoint()
        self.project.git("config", "--global", "gitmem.endpoint", endpoint.url)
        self.project.git("config", "--global", "gitmem.endpointModel", "tiny")
        endpoint.replies += [ANSWER] * 4
        mem("distill", self.vpn)
        mem("collide", self.timeout, self.retries)
        mem("judge", self.timeout, self.retries)
        mem("dream", "--limit", 1)
        endpoint.close()
        first, second, *_ = mem("inbox", "--limit", 5)["proposals"]
        mem("inbox accept", "--all")
        mem("inbox undo")
        mem("inbox reject", "--all")
        mem("inbox undo")
        mem("inbox accept", first["id"], "--text", "Keep every limit in one file")
        mem("inbox reject", second["id"])
        thread, answers = self.project.root.parent / "thread.md", self.project.root.parent / "lessons.jsonl"
        thread.write_text("We use pnpm.")
        (case,) = mem("learn", "--from", thread)["cases"]
        answers.write_text(json.dumps({"id": case["id"], "lessons": [{"text": "Use pnpm"}]}))
        mem("learn", "--answers", answers)
        (lesson,) = (each for each in mem("inbox")["proposals"] if each["task"] == "learn")
        mem("inbox accept", lesson["id"], "--scope", "private")

    def _collections(self):
        mem = self.mem
        for text in ("Backoff needs jitter", "Timeouts follow the slowest percentile"):
            entry = mem("archive add", text, "--source", "10.1000/182", "--evidence", "abstract")
        mem("lab new", "net/1", "--question", "How slow is it?", "--command", "ping", "--machine", "a laptop")
        mem("lab edit", "net/1", "--criterion", "Under 5 s", "--cite", entry["id"])
        wrong = mem("lab measure", "net/1", "latency=40s")["measurements"][0]["id"]
        mem("lab measure", "net/1", "latency=4s", "--replaces", wrong)
        mem("lab result", "net/1", "--verdict", "met", "--remember")

    def _team(self):
        mem, project = self.mem, self.project
        mem("pin", self.vpn)
        mem("unpin", self.vpn)
        mem("pin", self.timeout)
        mem("sync")
        mem("review")
        project.commit(message="List the memories")
        project.git("push", "-q", "origin", "main")
        teammate = self.remote.clone(self.folder / "teammate", name="Teammate")
        mem("init", "--yes", at=teammate)
        shared = self.save("Releases are on Tuesdays")
        mem("push")
        mem("pull", at=teammate)
        mem("edit", shared, "Releases are on Mondays", at=teammate)
        mem("edit", self.vpn, "Deploys need no VPN", at=teammate)
        mem("push", at=teammate)
        mem("edit", shared, "Releases are on Fridays")
        mem("pull")
        (file,) = teammate.root.glob(f".gitmem/{self.retries}*")
        file.write_text(file.read_text().replace("RETRIES is 3", "RETRIES is 3 at most"))
        teammate.git("commit", "-qam", "Reword a memory", "--no-verify")
        teammate.git("push", "-q", "--no-verify", "origin", "main")
        project.git("pull", "-q")

    def _code_changes(self):
        mem, project = self.mem, self.project
        project.git("switch", "-qc", "faster")
        project.write({"config.py": CODE.format(5)})
        mem("check")
        mem("review")
        mem("diff", self.timeout)
        mem("settle")
        mem("recall", "timeout seconds")
        mem("edit", self.timeout, "TIMEOUT is 5 seconds")
        mem("review")
        project.commit(message="Shorten the timeout")

    def run_the_rest(self):
        mem, folder = self.mem, self.folder
        mem("recall", "deploys vpn")
        mem("recall", "deploys vpn", "--all-projects")
        for command in ("show", "explain", "timeline", "reinforce"):
            mem(command, self.vpn)
        mem("guest add", "other", self.remote.root)
        mem("archive recall", "jitter")
        mem("lab show", "net/1")
        for command in _WITHOUT_ARGUMENTS:
            mem(command)
        mem("guest remove", "other")
        mem("export", "--format", "markdown", "-o", folder / "vault")
        mem("backup create", folder / "backup")
        mem("backup restore", folder / "backup")
        mem("completion", "bash")
        mem("setup", "claude-code", "--yes")
        mem("connect", "cursor", "--yes")
        mem("connect", "--print")
        mem("doctor")
        mem("uninstall", "--yes")
        assert not (Path.home() / ".cursor/mcp.json").exists()
        return self


_WITHOUT_ARGUMENTS = (
    *("list", "status", "context", "conflicts", "topics", "prune", "stats", "eval", "export", "reindex"),
    *("graph show", "session list", "archive list", "lab list", "lab compare", "guest list", "guest update"),
    *("projects list", "projects remove", "projects add"),
)
