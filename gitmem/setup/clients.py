"""What each client reads, as data. Supporting another one means adding a row.

A path starts with a name from `_folders`, or is relative to the project. Of several, the first that exists
is used, else the first.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gitmem.util.errors import InputError
from gitmem.util.places import client_homes, from_variable
from gitmem.util.programs import find_program

# What the server reads, itself or through git and the model's download.
VARIABLES = (
    *("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "CLAUDE_CONFIG_DIR"),
    *("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    *("GITMEM_ENDPOINT_KEY", "GITMEM_SESSION", "GITMEM_TOOL", "GITMEM_DEBUG", "GITMEM_OFF"),
    *("GIT_CONFIG_GLOBAL", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
)


@dataclass(frozen=True)
class ClientFiles:
    servers: tuple[str, ...]
    hooks: str | None = None
    skills: str | None = None
    settings: tuple[str, ...] = ()  # other files that can switch hooks off, the strongest first
    plugin: str | None = None  # for a client that has no hooks of its own


@dataclass(frozen=True)
class Hooks:
    events: Mapping[str, str | None]  # each with its matcher
    timeout: int = 20
    grouped: bool = True
    typed: bool = True
    blank: str = "{}\n"
    failure_refuses: bool = False  # A hook that fails stops the tool or the prompt.
    off: tuple[tuple[str, ...], bool] | None = None  # the setting that silences every hook


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    programs: tuple[str, ...]
    marks: tuple[str, ...]  # paths that show it is installed
    user: ClientFiles
    project: ClientFiles | None
    key: str = "mcpServers"
    fields: Mapping[str, Any] = field(default_factory=dict)
    command_is_list: bool = False
    workspace: str | None = None  # its variable for the open folder, where it starts servers elsewhere
    hooks: Hooks | None = None
    next_step: str = ""


_VERSIONED = '{\n  "version": 1\n}\n'
# Copilot CLI and VS Code read the same hook files, and each skips the events that it does not know.
_COPILOT_HOOKS = Hooks(
    {
        "SessionStart": None,
        "SubagentStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "Bash|bash|powershell|run_in_terminal",
        "PostToolUse": None,
        "PostToolUseFailure": None,
        "PreCompact": None,
        "Stop": None,
    },
    grouped=False,
    blank=_VERSIONED,
    failure_refuses=True,
    off=(("disableAllHooks",), True),
)

CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        programs=("claude",),
        marks=("{claude}", "{claude_state}/.claude.json"),
        user=ClientFiles(("{claude_state}/.claude.json",), "{claude}/settings.json", "{claude}/skills"),
        project=ClientFiles(
            (".mcp.json",), ".claude/settings.json", ".claude/skills", (".claude/settings.local.json",)
        ),
        fields={"type": "stdio"},
        hooks=Hooks(
            {
                "SessionStart": None,
                "SubagentStart": None,
                "UserPromptSubmit": None,
                "PreToolUse": "Bash|PowerShell",
                "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|EnterWorktree|ExitWorktree",
                "PostToolUseFailure": "Bash|PowerShell",
                "Stop": None,
            },
            off=(("disableAllHooks",), True),
        ),
    ),
    Client(
        "cursor",
        "Cursor",
        programs=("cursor", "cursor-agent"),
        marks=("{home}/.cursor",),
        user=ClientFiles(("{home}/.cursor/mcp.json",), "{home}/.cursor/hooks.json", "{home}/.agents/skills"),
        project=ClientFiles((".cursor/mcp.json",), ".cursor/hooks.json", ".agents/skills"),
        fields={"type": "stdio"},
        workspace="${workspaceFolder}",
        hooks=Hooks(
            dict.fromkeys(("sessionStart", "postToolUse", "postToolUseFailure", "preCompact", "stop"))
            | {"preToolUse": "Shell"},
            grouped=False,
            typed=False,
            blank=_VERSIONED,
        ),
    ),
    Client(
        "codex",
        "Codex",
        programs=("codex",),
        marks=("{codex}",),
        user=ClientFiles(("{codex}/config.toml",), "{codex}/hooks.json", "{home}/.agents/skills"),
        project=ClientFiles((".codex/config.toml",), ".codex/hooks.json", ".agents/skills"),
        key="mcp_servers",
        fields={
            "env_vars": list(VARIABLES),  # Codex passes a server only these.
            # A busy machine can miss the default of 10, and the session would have no memory.
            "startup_timeout_sec": 60,
        },
        hooks=Hooks(
            {
                "SessionStart": None,
                "SubagentStart": None,
                "UserPromptSubmit": None,
                "PreToolUse": "Bash",
                "PostToolUse": "apply_patch|Bash",
                "Stop": None,
            }
        ),
        next_step="Codex skips new hooks until you trust them: type /hooks there.",
    ),
    Client(
        "gemini-cli",
        "Gemini CLI",
        programs=("gemini",),
        marks=("{gemini}", "{gemini}/settings.json"),
        user=ClientFiles(("{gemini}/settings.json",), "{gemini}/settings.json", "{home}/.agents/skills"),
        project=ClientFiles((".gemini/settings.json",), ".gemini/settings.json", ".agents/skills"),
        # Its own default in a session. Unless stated, `gemini mcp list` calls a server dead after 5 seconds.
        fields={"timeout": 600_000},
        hooks=Hooks(
            {
                "SessionStart": None,
                "BeforeAgent": None,
                "BeforeTool": "run_shell_command",
                "AfterTool": "read_file|read_many_files|write_file|replace|run_shell_command",
                "PreCompress": None,
                "AfterAgent": None,
            },
            timeout=20_000,
            failure_refuses=True,
            off=(("hooksConfig", "enabled"), False),
        ),
        next_step="Gemini CLI starts servers only in folders that you have told it to trust.",
    ),
    Client(
        "vscode",
        "VS Code",
        programs=("code",),
        marks=("{apps}/Code/User",),
        user=ClientFiles(
            ("{apps}/Code/User/mcp.json",), "{copilot}/hooks/gitmem.json", "{home}/.agents/skills"
        ),
        project=ClientFiles((".vscode/mcp.json",), ".github/hooks/gitmem.json", ".agents/skills"),
        key="servers",
        fields={"type": "stdio"},
        hooks=_COPILOT_HOOKS,
    ),
    Client(
        "copilot-cli",
        "Copilot CLI",
        programs=("copilot",),
        marks=("{copilot}/config.json",),
        user=ClientFiles(
            ("{copilot}/mcp-config.json",),
            "{copilot}/hooks/gitmem.json",
            "{home}/.agents/skills",
            ("{copilot}/settings.json", "{copilot}/config.json"),
        ),
        project=ClientFiles(
            (".github/mcp.json",),
            ".github/hooks/gitmem.json",
            ".agents/skills",
            (".github/copilot/settings.local.json", ".github/copilot/settings.json"),
        ),
        fields={"type": "stdio", "tools": ["*"]},
        hooks=_COPILOT_HOOKS,
    ),
    Client(
        "kiro",
        "Kiro",
        programs=("kiro", "kiro-cli"),
        marks=("{home}/.kiro",),
        user=ClientFiles(("{home}/.kiro/settings/mcp.json",), skills="{home}/.kiro/skills"),
        project=ClientFiles((".kiro/settings/mcp.json",), skills=".kiro/skills"),
        next_step='If Kiro finds no repository, add "--repo" and its path to the server\'s args.',
    ),
    Client(
        "claude-desktop",
        "Claude Desktop",
        programs=(),
        marks=("{claude_desktop}",),
        user=ClientFiles(("{claude_desktop}/claude_desktop_config.json",)),
        project=None,
        next_step="Claude Desktop sees one repository. `git mem connect claude-desktop` switches it.",
    ),
    Client(
        "opencode",
        "OpenCode",
        programs=("opencode",),
        marks=("{config}/opencode",),
        user=ClientFiles(
            ("{config}/opencode/opencode.json", "{config}/opencode/opencode.jsonc"),
            skills="{home}/.agents/skills",
            plugin="{config}/opencode/plugins/gitmem.js",
        ),
        project=ClientFiles(
            ("opencode.json", "opencode.jsonc"), skills=".agents/skills", plugin=".opencode/plugins/gitmem.js"
        ),
        key="mcp",
        fields={"type": "local", "timeout": 60_000},
        command_is_list=True,
    ),
    Client(
        "antigravity",
        "Antigravity",
        programs=("antigravity", "agy"),
        marks=("{home}/.gemini/antigravity", "{home}/.gemini/antigravity-cli", "{home}/.gemini/config"),
        user=ClientFiles(
            ("{home}/.gemini/config/mcp_config.json", "{home}/.gemini/antigravity/mcp_config.json"),
            skills="{home}/.gemini/config/skills",
        ),
        project=ClientFiles((".agents/mcp_config.json",), skills=".agents/skills"),
        next_step='If Antigravity finds no repository, add "--repo" and its path to the server\'s args.',
    ),
)
NAMES = tuple(client.name for client in CLIENTS)


def find(name: str) -> Client | None:
    """Look a client up by its name, its title or its program."""
    wanted = "-".join(name.lower().replace("_", " ").split())
    for client in CLIENTS:
        if wanted in (client.name, client.title.lower().replace(" ", "-"), *client.programs):
            return client
    return None


def named(name: str) -> Client:
    client = find(name)
    if client:
        return client
    raise InputError(
        f"No client is called {name!r}.",
        hint=f"Choose from {', '.join(NAMES)}. "
        "For any other, `git mem connect --print` shows the entry to paste.",
    )


def installed() -> list[Client]:
    marks = {locate(mark): client for client in CLIENTS for mark in client.marks if locate(mark).exists()}
    # Antigravity keeps its files inside Gemini CLI's folder, which then proves nothing.
    marked = [
        client
        for path, client in marks.items()
        if not any(path in other.parents and owner is not client for other, owner in marks.items())
    ]
    return [client for client in CLIENTS if client in marked or any(map(find_program, client.programs))]


def locate(template: str, root: Path | None = None) -> Path:
    path = Path(template.format_map(_folders()))
    return root / path if root else path


def _folders() -> dict[str, Path]:
    home = Path.home()
    config = from_variable("XDG_CONFIG_HOME", home / ".config")
    apps = {
        "darwin": home / "Library/Application Support",
        "win32": from_variable("APPDATA", home / "AppData/Roaming"),
    }.get(sys.platform, config)
    # Installed as a Windows package, it has a private copy of APPDATA, which hides the real one.
    packaged = from_variable("LOCALAPPDATA", home / "AppData/Local").glob(
        "Packages/Claude_*/LocalCache/Roaming/Claude"
    )
    return {
        "home": home,
        "config": config,
        "share": from_variable("XDG_DATA_HOME", home / ".local/share"),
        "apps": apps,
        "claude_desktop": min(packaged, default=apps / "Claude"),
        "claude_state": from_variable("CLAUDE_CONFIG_DIR", home),
        **client_homes(),
    }
