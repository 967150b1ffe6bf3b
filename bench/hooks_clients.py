"""Does what the hooks say reach the model, through the real clients?

    python bench/hooks_clients.py FOLDER [PROGRAM]...

FOLDER holds any of claude, codex, gemini, copilot and opencode, and the node that they need. Each runs with an empty
home folder and no network (`unshare -n`, so Linux and root), against a scripted model on loopback. That model reads a
file, runs a check that fails, mends the file, runs the check again, runs a guarded command twice, starts a subagent
and stops. Asked to settle, it corrects the memory through the MCP tool. The test is on the requests that it was sent.
Then `settle --with` runs the client on another stale memory. Last, gitmem's program is removed, and the model
makes the same calls again.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from real_clients import GEMINI_QUIET, Machine, codex_has_tools

PINNED = "Nobody edits the vendor folder"
PROMPT = "How do I deploy to staging?"
TASK = "You are the subagent."
# A memory explains the first error. The second is news, and mending it earns the reminder.
SCRIPTS = {
    "release.sh": "echo released >> released.log\n",
    "serve.sh": "echo 'Error: upstream_gone after handshake' >&2; exit 1\n",
    "check.sh": "grep -q 60 config.py || { echo 'Error: too impatient' >&2; exit 1; }\n",
}
EXPECTED = {
    "briefing": "memories for this checkout",
    "prompt": "Deploys to staging need the VPN",
    "file": "memories about this file",
    "error": "means that the mock server gave up",
    "edit": "no longer matches",
    "refusal": "Only CI may run the release script",
    "code guard": "config.py:1 adds",
    "reminder": "lost unless it is saved",
    "request to settle": "your edits outdated 1 memory",
    "packet": "config.py::TIMEOUT (linked)",
    "correction": "Corrected [",
}
COMPLAINT = r"(?i)not a git command|hook.{0,40}(error|failed|denied|blocked)"
AT_THE_END = ("reminder", "request to settle", "packet", "correction")
# They have no event for these.
LACKING = {"gemini-cli": ("subagent",), "opencode": ("subagent", "settle --with", *AT_THE_END)}


class Scene(NamedTuple):
    file: str
    memory: str  # the id of the one about TIMEOUT
    last_words: str = "Done"


def fight(read, run, edit, *subagent):
    """The calls of the first turn. None ends it."""
    check, release = run("sh check.sh"), run("cd . && CI=1 sh release.sh --now")
    return [read, run("sh serve.sh"), check, check, edit, check, release, release, *subagent, None]


def settling(scene, tool):
    answer = {"id": scene.memory, "verdict": "false", "text": "TIMEOUT is 60 seconds"}
    return [(tool, {}), (tool, {"answers": [answer]})]


def claude(step, scene):
    calls = fight(
        ("Read", {"file_path": scene.file}),
        lambda command: ("Bash", {"command": command}),
        ("Edit", {"file_path": scene.file, "old_string": "30", "new_string": "60"}),
        ("Agent", {"description": "Look", "prompt": TASK, "subagent_type": "general-purpose"}),
    )
    return anthropic_events(step, scene, calls + settling(scene, "mcp__gitmem__settle"))


def copilot(step, scene):
    calls = fight(
        ("view", {"path": scene.file}),
        lambda command: ("bash", {"command": command, "description": "Check"}),
        ("edit", {"path": scene.file, "old_str": "30", "new_str": "60"}),
        ("task", {"name": "look", "description": "Look", "prompt": TASK, "agent_type": "general-purpose"}),
    )
    return anthropic_events(step, scene, calls + settling(scene, "gitmem-settle"))


def opencode(step, scene):
    calls = fight(
        ("read", {"filePath": scene.file}),
        lambda command: ("bash", {"command": command, "description": "Check"}),
        ("edit", {"filePath": scene.file, "oldString": "30", "newString": "60"}),
    )
    return anthropic_events(step, scene, calls)


def anthropic_events(step, scene, calls):
    block, delta, reason = (
        {"type": "text", "text": ""},
        {"type": "text_delta", "text": scene.last_words},
        "end_turn",
    )
    if step < len(calls) and calls[step]:
        block = {"type": "tool_use", "id": f"toolu_{step}", "name": calls[step][0], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(calls[step][1])}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{step}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message | {"model": "scripted"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex(step, scene):
    item = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": scene.last_words}],
    }
    patch = "*** Begin Patch\n*** Update File: config.py\n@@\n-TIMEOUT = 30\n+TIMEOUT = 60\n*** End Patch"
    calls = fight(
        "exec_command({cmd: 'cat config.py'})",
        lambda command: f"exec_command({{cmd: '{command}'}})",
        f"apply_patch({json.dumps(patch)})",
        ("spawn_agent", {"task_name": "look", "message": TASK, "fork_turns": "none"}),
        ("wait_agent", {"timeout_ms": 60_000}),
    )
    calls += [f"{tool}({json.dumps(given)})" for tool, given in settling(scene, "mcp__gitmem__settle")]
    if step < len(calls) and isinstance(calls[step], tuple):
        item = {"type": "function_call", "call_id": f"call_{step}", "namespace": "collaboration"}
        item |= {"name": calls[step][0], "arguments": json.dumps(calls[step][1])}
    elif step < len(calls) and calls[step]:
        item = {"type": "custom_tool_call", "call_id": f"call_{step}", "name": "exec"}
        item["input"] = f"text(await tools.{calls[step]})"
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{step}"}},
    ]


def gemini(step, scene):
    calls = fight(
        ("read_file", {"file_path": scene.file}),
        lambda command: ("run_shell_command", {"command": command}),
        ("run_shell_command", {"command": "sed -i s/30/60/ config.py"}),
    )
    calls += settling(scene, "mcp_gitmem_settle")
    part = {"text": scene.last_words}
    if step < len(calls) and calls[step]:
        part = {"functionCall": {"name": calls[step][0], "args": calls[step][1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def trust_in_codex(machine):
    """Record what a user's yes in /hooks would."""
    listed = json.loads(codex_has_tools(machine, "codex")[1].splitlines()[-1])
    with open(machine.home / ".codex/config.toml", "a") as file:
        for hook in listed["result"]["data"][0]["hooks"]:
            print(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"', file=file)


def serve(script, scene, requests, delegated):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            # Clients also ask side questions, which come without tools.
            step, playing = 99, scene()
            if "Each case is a memory" in body and PROMPT not in body:
                playing = playing._replace(last_words=json.dumps({"id": playing.memory, "verdict": "true"}))
            elif TASK in body and PROMPT not in body:
                delegated.append(body)
            elif '"tools":[{' in body:
                step = len(requests)
                requests.append(body)
            events = script(step, playing)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def releases(machine):
    log = machine.repo / "released.log"
    return len(log.read_text().split()) if log.exists() else 0


def check(folder, script, client):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        machine, requests, delegated = Machine(scratch, folder), [], []
        url = serve(script, lambda: Scene(str(machine.repo / "config.py"), memory), requests, delegated)
        env = machine.env | {"HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))}
        env |= {"ANTHROPIC_BASE_URL": url, "GOOGLE_GEMINI_BASE_URL": url}
        env |= dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "unused")
        env |= {"COPILOT_PROVIDER_BASE_URL": url, "COPILOT_PROVIDER_TYPE": "anthropic"}
        provided = {"anthropic": {"options": {"baseURL": f"{url}/v1"}}}
        env |= {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": provided}), "PWD": str(machine.repo)}
        # gitmem is reached only through a link, which can be removed.
        program = Path(scratch, "bin/git-mem")
        program.parent.mkdir()
        program.symlink_to(Path(sys.executable).with_name("git-mem"))
        env["PATH"] = env["PATH"].replace(str(Path(sys.executable).parent), str(program.parent))
        env |= {"COPILOT_MODEL": "claude-sonnet-4", "COPILOT_OFFLINE": "true"}

        def run(*command):
            options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            return subprocess.run(
                ["timeout", "240", *command], cwd=machine.repo, env=env, text=True, **options
            ).stdout

        by_key = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        machine.write(".gemini/settings.json", json.dumps(GEMINI_QUIET | by_key))
        machine.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n")
        for name, text in SCRIPTS.items():
            (machine.repo / name).write_text(text)
        (machine.repo / "config.py").write_text("TIMEOUT = 30\n")
        run("git", "add", "-A")
        run("git", "commit", "-m", "Start")
        memory = json.loads(
            run("git", "mem", "remember", "TIMEOUT is 30 seconds", "-f", "config.py", "--json")
        )["id"]
        run("git", "mem", "remember", EXPECTED["prompt"])
        run("git", "mem", "remember", f"upstream_gone after handshake {EXPECTED['error']}")
        run("git", "mem", "remember", EXPECTED["refusal"], "--on-command", "release.sh --now")
        run("git", "mem", "remember", "Nobody waits a whole minute", "--on-code", "= 60")
        pinned = json.loads(run("git", "mem", "remember", PINNED, "--json"))
        run("git", "mem", "pin", pinned["id"])
        run("git", "mem", "connect", client, "--yes")
        if script is codex:
            trust_in_codex(machine)
        provider = f'model_providers.scripted={{name="scripted",base_url="{url}"}}'
        # Codex starts a turn without waiting for its servers, and this model would outrun ours.
        overrides = (provider, "model_provider=scripted", "mcp_servers.gitmem.required=true")
        options = {
            claude: ["--allowedTools=Read,Edit,Bash,Agent,mcp__gitmem", "-p"],
            copilot: ["--allow-all", "-p"],
            codex: ["exec", "-s", "danger-full-access", *(f"--config={override}" for override in overrides)],
            gemini: ["--yolo", "-m", "gemini-2.5-pro", "-p"],
            opencode: ["run", "-m", "anthropic/claude-sonnet-4-5"],
        }
        said = run(script.__name__, *options[script], PROMPT)
        first_requests, first_releases = list(requests), releases(machine)
        (machine.repo / "config.py").write_text("TIMEOUT = 2 * 30 + 1\n")
        # Gemini CLI and Copilot CLI read standard input only without -p.
        reader = [
            script.__name__,
            *(option for option in options[script] if option != "-p" or script is claude),
        ]
        settled = run("git", "mem", "settle", "--with", shlex.join(reader))

        # Copilot CLI runs a project's hooks for Claude Code too.
        run("git", "mem", "connect", "claude-code", "--project", "--yes")
        run("git", "checkout", "config.py")
        program.unlink()
        requests.clear()
        without = run(script.__name__, *(o for o in options[script] if "required" not in o), PROMPT)
        is_undisturbed = releases(machine) == first_releases + 2 and not re.search(
            COMPLAINT, without + "".join(requests)
        )
    arrived = {name: any(text in body for body in first_requests) for name, text in EXPECTED.items()}
    arrived["one release of two"] = first_releases == 1
    arrived["peace without gitmem"] = is_undisturbed
    arrived["settle --with"] = "1 confirmed" in settled
    arrived["subagent"] = any(PINNED in body for body in delegated)
    arrived = {name: came for name, came in arrived.items() if name not in LACKING.get(client, ())}
    missing = [name for name in arrived if not arrived[name]]
    print(
        f"{client}: {'missing ' + ', '.join(missing) if missing else 'got ' + ', '.join(arrived)}", flush=True
    )
    if missing:
        print(said, settled, without)
    return not missing


def main(folder, *only):
    if "GITMEM_BENCH_ISOLATED" not in os.environ:
        os.execvpe(
            "unshare",
            ["unshare", "-n", sys.executable, *sys.argv],
            os.environ | {"GITMEM_BENCH_ISOLATED": "1"},
        )
    # A new network namespace starts with loopback down.
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    clients = {claude: "claude-code", codex: "codex", gemini: "gemini-cli", copilot: "copilot-cli"}
    clients[opencode] = "opencode"
    found = [s for s in clients if Path(folder, s.__name__).exists() and (not only or s.__name__ in only)]
    results = [check(Path(folder).absolute(), script, clients[script]) for script in found]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
