"""Has the real clients write the transcripts in tests/upkeep/learning/transcripts/, against a scripted model.

    python bench/learning/record.py FOLDER OUT [PROGRAM]...

FOLDER is as for hooks_clients.py. Each client has two turns, with gitmem's hooks connected so that they write in the
user's name. In the first, a command fails and then passes. Paths become /home/user, and long texts are left out.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from hooks_clients import Scene, anthropic_events, trust_in_codex
from real_clients import GEMINI_QUIET, Machine

TURNS = ("Deploy the app to staging", "No, always use pnpm here, never npm")
CHECK = "test -e ready || { echo 'Error: the cache is cold' >&2; exit 1; }\n"
COMMANDS = ("sh check.sh", "touch ready", "sh check.sh")
SAID = "I installed the packages with npm."
LONGEST_TEXT = 160
PROMPT_KEYS = ("tools", "systemPrompt", "addedLines", "rendered", "metadata")
PLACES = {
    "claude": ".claude/projects/*/*.jsonl",
    "codex": ".codex/sessions/**/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*",
    "copilot": ".copilot/session-state/*/events.jsonl",
}
CLIENTS = {"claude": "claude-code", "codex": "codex", "gemini": "gemini-cli", "copilot": "copilot-cli"}


def events(program, step):
    command = COMMANDS[step] if step < len(COMMANDS) else None
    if program == "gemini":
        call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
        content = {"role": "model", "parts": [call if command else {"text": SAID}]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]
    if program == "codex":
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]}
        if command:
            item = {"type": "custom_tool_call", "call_id": f"call_{step}", "name": "exec"}
            item["input"] = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
        done = {"type": "response.completed", "response": {"id": f"resp_{step}"}}
        return [{"type": "response.output_item.done", "item": item}, done]
    tool = "Bash" if program == "claude" else "bash"
    calls = [(tool, {"command": command, "description": "Run it"}) for command in COMMANDS]
    return anthropic_events(step, Scene("", "", SAID), calls)


def serve(program):
    steps = iter(range(1000))

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(program, next(steps) if '"tools":[{' in body else 99):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def command_lines(program, url):
    provider = f'--config=model_providers.scripted={{name="scripted",base_url="{url}"}}'
    first, again = {
        "claude": (["--allowedTools=Bash", "-p"], ["--continue"]),
        "copilot": (["--allow-all", "-p"], ["--continue"]),
        "gemini": (["--yolo", "-m", "gemini-2.5-pro", "-p"], ["--resume", "latest"]),
        "codex": (["exec", "-s", "danger-full-access", provider, "--config=model_provider=scripted"], []),
    }[program]
    second = [*first, "resume", "--last"] if program == "codex" else [*again, *first]
    return [program, *first, TURNS[0]], [program, *second, TURNS[1]]


def shortened(value):
    """A client's system prompt and its tools' descriptions are not ours to publish."""
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items() if key not in PROMPT_KEYS}
    if isinstance(value, list):
        return [shortened(item) for item in value]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        tag = re.match(r"\s*<([\w-]+)>", value)
        return f"<{tag[1]}>(left out)</{tag[1]}>" if tag else "(left out)"
    return value


def record(folder, program, out):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        machine, url = Machine(scratch, folder), serve(program)
        env = machine.env | {"HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))}
        env |= dict.fromkeys(
            ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "COPILOT_PROVIDER_BASE_URL"), url
        )
        env |= dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "unused")
        env |= {
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_MODEL": "claude-sonnet-4",
            "COPILOT_OFFLINE": "true",
        }

        def run(*command):
            options = {"cwd": machine.repo, "env": env, "stdin": subprocess.DEVNULL}
            subprocess.run(["timeout", "240", *command], **options, check=True)

        by_key = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        machine.write(".gemini/settings.json", json.dumps(GEMINI_QUIET | by_key))
        machine.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n")
        (machine.repo / "check.sh").write_text(CHECK)
        (machine.repo / "AGENTS.md").write_text("Indent with tabs.\n")
        run("git", "add", "-A")
        run("git", "commit", "-qm", "Start")
        run("git", "mem", "remember", "Deploys to staging need the VPN")
        run("git", "mem", "connect", CLIENTS[program], "--yes")
        if program == "codex":
            trust_in_codex(machine)
        for line in command_lines(program, url):
            run(*line)
        file = max(machine.home.glob(PLACES[program]), key=lambda file: file.stat().st_size)
        text = "".join(
            json.dumps(shortened(json.loads(line))) + "\n" for line in file.read_text().splitlines()
        )
        text = text.replace(str(Path(sys.executable).parent), "/usr/local/bin")
        text = text.replace(str(machine.home), "/home/user").replace(scratch, "/home/user")
        Path(out, f"{program}.jsonl").write_text(text.replace(Path(scratch).name, "user"))
        print("Recorded", *(path.relative_to(machine.home) for path in machine.home.glob(PLACES[program])))


def main(folder, out, *only):
    if "GITMEM_BENCH_ISOLATED" not in os.environ:
        env = os.environ | {"GITMEM_BENCH_ISOLATED": "1"}
        os.execvpe("unshare", ["unshare", "-n", sys.executable, *sys.argv], env)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for program in only or CLIENTS:
        record(Path(folder).absolute(), program, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
