"""Answers an agent's hooks. The library is loaded only where the snapshot cannot say."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from gitmem.core.render import TOUCHED
from gitmem.delivery import guards, session_checkouts, snapshot
from gitmem.delivery.answers import Answers
from gitmem.delivery.budget import EVENT_TOKENS, fitting_with_first, rest, tokens
from gitmem.delivery.choosing import Chooser
from gitmem.delivery.loaded_files import LoadedFiles
from gitmem.delivery.snapshot import Mention, Span
from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem.util.errors import NoRepositoryError
from gitmem_hooks import dialects, library, reminder
from gitmem_hooks.dialects import ClientEvent
from gitmem_hooks.end_of_turn import SettleRequest
from gitmem_hooks.session import LASTING, Session

_SETTLE = "They are withheld. Once your edits are done, confirm or correct them with `git mem settle`."
_RULES_HIT = "gitmem: the edit alters the code that these rules rest on:"
_MOST_RULES = 5  # after one edit
_NOT_PUSHED = (
    "gitmem: this shell runs no git hooks, so the push took no memories along. `git mem push` sends them. "
    "If the project has `.gitmem/`, first run `git mem sync`, and commit and push what it writes."
)
_MOST_SYMBOLS = 8
_TRANSCRIPT_BYTES = 2**22


def answer(raw: bytes) -> str:
    """The reply to a client's event; empty when there is nothing to say."""
    event = dialects.parse(raw)
    if event is None:
        return ""
    if event.moment in ("before", "tool") and not (event.call.line or event.call.paths):
        return ""
    text = "\n\n".join(filter(None, (_answer_in(folder, event) for folder in _folders(event))))
    return dialects.reply(event, text) if text else ""


def _answer_in(folder: Path, event: ClientEvent) -> str:
    try:
        repo = Repository.discover(folder)
    except NoRepositoryError:
        return ""
    if repo.root is None or not _may_have_memories(repo, event):
        return ""
    if not Settings(repo).flag("agentHooks", default=True):
        return ""
    session_checkouts.record(
        Path(os.path.realpath(event.cwd)),
        snapshot.key_of(_context_id(event)),
        starting=event.moment == "start",
        subagent=bool(event.subagent),
    )
    with Answers(repo, lambda: library.in_a_hurry(repo, event.client)) as answers:
        return _Turn(repo, repo.root, event, answers).text()


def _context_id(event: ClientEvent) -> str:
    return f"{event.session}/{event.subagent}" if event.subagent else event.session


def _folders(event: ClientEvent) -> list[Path]:
    """Memories come only from repositories in or around the folders that the agent was given."""
    roots, call = [Path(root) for root in event.roots], event.call
    if event.moment in ("before", "tool"):
        place = Path(call.paths[0]).parent if call.paths else Path(call.folder)
        root = next((root for root in roots if place.is_relative_to(root)), Path(event.cwd))
        # Another worktree or a submodule has its own verdicts or memories. The guards of both apply.
        checkout = session_checkouts.checkout_around(place)
        inner = [checkout] if checkout and checkout.is_relative_to(root) else []
        roots = [*inner, root] if event.moment == "before" else inner or [root]
    return list({session_checkouts.checkout_around(root) or root: root for root in roots}.values())


def _may_have_memories(repo: Repository, event: ClientEvent) -> bool:
    if snapshot.in_use(repo):
        return True
    if event.moment not in ("start", "subagent"):
        return False
    from gitmem.core.scopes import Scopes

    return "user" in Scopes(repo, Settings(repo)).existing()


class _Turn:
    def __init__(self, repo: Repository, root: Path, event: ClientEvent, answers: Answers) -> None:
        self.repo, self.root, self.event, self.answers = repo, root, event, answers
        self.session = Session(repo.common_dir, _context_id(event))
        self.settings = Settings(repo)
        self.loaded = LoadedFiles(root, Path(event.cwd), event.client)
        self.chooser = Chooser(answers, self.loaded)
        self.settling = SettleRequest(repo.common_dir, event)

    def text(self) -> str:
        if self.event.moment == "prompt":
            self.settling.begin_turn()
        match self.event.moment:
            case "start":
                return self._start()
            case "subagent":
                return self._briefing()
            case "compacting":
                return self._compacting()
            case "before":
                return self._refusal()
            case "stop":
                return self._end_of_turn()
        # Some clients have no event after compaction, so the briefing rides on the next one.
        briefing = self._briefing() if self.session.release("compacted") else ""
        parts = self._after_tool() if self.event.moment == "tool" else [self._prompt_mentions()]
        return "\n\n".join(filter(None, [briefing, *parts]))

    def _start(self) -> str:
        # Cursor runs Claude Code's hooks as well as its own, and starts a conversation only once.
        if self.event.client != "cursor":
            self.session.forget("briefed" if self.event.source == "resume" else "")
        if self.event.source == "compact":
            self._forget_transcript()
        self.session.begin()
        self.session.remove_abandoned()
        if (self.event.client, self.event.source) == ("gemini-cli", "clear"):
            self.session.claim("compacted")  # It drops the reply to this event.
            return ""
        return self._briefing()

    def _compacting(self) -> str:
        # Gemini CLI announces an automatic compression before every turn, whether or not one follows.
        if self.event.client != "gemini-cli" or self.event.source == "manual":
            self.session.forget()
            self._forget_transcript()
            self.session.claim("compacted")
        return ""

    def _briefing(self) -> str:
        from gitmem.delivery import cards, composing

        ws = self.answers.workspace
        is_subagent = self.event.moment == "subagent"
        briefing = (
            composing.for_subagent(ws, self.loaded) if is_subagent else composing.compose(ws, (), self.loaded)
        )
        if not briefing.text or not self.session.claim(f"briefed-{snapshot.key_of(briefing.text)}"):
            return ""
        heard = [cards.mention_key(memory) for memory in briefing.memories]
        if TOUCHED in briefing.text:
            heard.append("touched")
        if not is_subagent:
            # What is stale already is not this session's doing.
            heard += [
                one.key for one in cards.prepare(ws, self.root).mentions.values() if one.mark == "outdated"
            ]
        for key in heard:
            self.session.claim(key)
        return self._delivered("subagent" if is_subagent else "start", [briefing.text])

    def _end_of_turn(self) -> str:
        """All that asks for another turn shares this one."""
        if self.event.continued or self.event.subagent:
            return ""
        parts = [
            self.settling.text(self.settings, self.answers),
            reminder.text(self.session, self.settings, self.answers),
        ]
        return self._delivered("stop", list(filter(None, parts)))

    def _after_tool(self) -> list[str]:
        call = self.event.call
        lessons = self.chooser.for_error(call.command, call.failure).mentions if call.failure else []
        reminder.follow(self.session, call, explained=bool(lessons))
        rows = self._news("gitmem: memories about this error:", lessons)
        return [self._delivered("error", rows), self._code_warnings(), self._file_mentions(), self._unsent()]

    def _unsent(self) -> str:
        """Gemini CLI's shell switches git's hooks off, so its push takes no memories along."""
        if self.event.client != "gemini-cli":
            return ""
        from gitmem.util.shell_lines import runs

        if not runs(self.event.call.line, "git push"):
            return ""
        from gitmem.sharing.summary import summarize

        return _NOT_PUSHED if summarize(self.answers.workspace).unpushed else ""

    def _refusal(self) -> str:
        """A command is refused only if that could be recorded, so that its next try surely goes through."""
        numbers = guards.at_command(self.answers.guards, self.event.call.line) if self.event.session else []
        keys = {f"{LASTING}refused-{one.key.partition('-')[0]}": one for one in self._guarding(numbers)}
        won = [
            mention.line
            for key, mention in keys.items()
            if self.session.claim(key) and self.session.knows(key)
        ]
        return self._delivered("command", [guards.refusal(won)] if won else [])

    def _code_warnings(self) -> str:
        call = self.event.call
        added = guards.at_edit(self.repo, self.answers.guards, self._paths) if call.action != "read" else {}
        rows = []
        for mention in self._guarding(list(added)):
            places = added[mention.number]
            new = [
                place
                for place in places
                if self.session.claim(f"rang-{mention.key}-{snapshot.key_of(place.path)}")
            ]
            if new:
                self.session.claim(mention.key)
                rows.append(f"gitmem: {guards.warning(mention.line, new)}")
        return self._delivered("code", rows)

    def _guarding(self, numbers: list[int]) -> list[Mention]:
        return [one for one in self.answers.about_records(numbers) if one.mark != "outdated"]

    @cached_property
    def _paths(self) -> list[str]:
        """The files of the tool call, from the top of the checkout."""
        real = (Path(os.path.realpath(path)) for path in self.event.call.paths)
        return [path.relative_to(self.root).as_posix() for path in real if path.is_relative_to(self.root)]

    def _file_mentions(self) -> str:
        paths, action = self._paths, self.event.call.action
        mentions = self.answers.about_files(paths) if paths else []
        if not mentions:
            return ""
        rows = [] if action == "read" else [*self._outdated(mentions), *self._rules_hit(mentions)]
        request = {
            int(number): score for number, score in json.loads(self.session.read("fits") or "{}").items()
        }
        choice = self.chooser.for_files(paths, request, self._touched(mentions), editing=action == "edit")
        heading = f"gitmem: memories about {'this file' if len(paths) == 1 else 'these files'}:"
        rows += self._news(heading, choice.mentions, EVENT_TOKENS - tokens("\n".join(rows)))
        if action != "edit":
            rows += [row for path in paths for row in self._others_on(path, choice.passed_over)]
        return self._delivered("edit" if action == "edit" else "file", rows)

    def _outdated(self, mentions: list[Mention]) -> list[str]:
        outdated = [one for one in mentions if one.mark == "outdated"]
        self.settling.track_outdated(outdated)
        heading = "gitmem: the edited code no longer matches these memories:"
        rows = self._news(heading, outdated, EVENT_TOKENS - tokens(_SETTLE))
        return [*rows, _SETTLE] if rows else []

    def _rules_hit(self, mentions: list[Mention]) -> list[str]:
        """Each comes whole, also if the session has heard of it: now is when it matters."""
        hit = [one for one in mentions if one.hit and not self.session.knows(f"hit-{one.key}")]
        won = [one for one in hit[:_MOST_RULES] if self.session.claim(f"hit-{one.key}")]
        for mention in won:
            self.session.claim(mention.key)
        if not won:
            return []
        from gitmem.core.render.memory import TOOLS

        return [_RULES_HIT, *(one.hit for one in won), TOOLS.if_hit]

    def _touched(self, mentions: list[Mention]) -> list[Span]:
        """The lines that were read or edited; none for whole files. Git knows an edit's, whichever tool made it."""
        call = self.event.call
        if call.action != "edit":
            return [Span(path, *call.lines) for path in self._paths] if call.lines else []
        if all(self.session.knows(one.key) for one in mentions):
            return []
        from gitmem.git import patches

        hunks = patches.uncommitted(self.repo, self._paths)
        return [Span(hunk.path, hunk.line, hunk.line + max(len(hunk.added) - 1, 0)) for hunk in hunks]

    def _others_on(self, path: str, mentions: Sequence[Mention]) -> list[str]:
        """Once for each file, one line on the memories that were not quoted."""
        untold = [one for one in mentions if not self.session.knows(one.key)]
        spans = sorted(span for mention in untold for span in mention.spans if span.path == path)
        if not spans or not self.session.claim(f"named-{snapshot.key_of(path)}"):
            return []
        import shlex

        names = list(dict.fromkeys(span.name or "the file as a whole" for span in spans))
        listed = ", ".join(names[:_MOST_SYMBOLS]) + (" and more" if names[_MOST_SYMBOLS:] else "")
        from_cwd = os.path.relpath(self.root / path, os.path.realpath(self.event.cwd)).replace(os.sep, "/")
        return [f"gitmem also has memories on {listed}: `git mem context {shlex.quote(from_cwd)}`"]

    def _prompt_mentions(self) -> str:
        choice = self.chooser.for_prompt(self.event.prompt)
        if choice.scores:
            # The prompt may hold anything, so only how well each memory fits it is kept.
            self.session.write("fits", json.dumps(choice.scores))
        mentions = self._not_in_transcript(choice.mentions)
        rows = self._news("gitmem: memories that may bear on this prompt:", mentions)
        hint = reminder.hint(self.event.prompt, choice.mentions, self.settings)
        return self._delivered("prompt", [*rows, hint] if hint else rows)

    def _not_in_transcript(self, mentions: list[Mention]) -> list[Mention]:
        """No hook delivered what the agent recalled or saved by itself, but the replies name its id."""
        try:
            with open(self.event.transcript, "rb") as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(max(int(self.session.read("forgotten-bytes") or 0), size - _TRANSCRIPT_BYTES))
                heard = file.read()
        except (OSError, ValueError):
            return mentions
        return [one for one in mentions if f"[{one.short_id}]".encode() not in heard]

    def _forget_transcript(self) -> None:
        """The file keeps what compaction takes out of the agent's context."""
        if os.path.isfile(self.event.transcript):
            self.session.write("forgotten-bytes", str(os.path.getsize(self.event.transcript)))

    def _news(self, heading: str, mentions: list[Mention], room: int = EVENT_TOKENS) -> list[str]:
        """The mentions that this session has not had, each whole, as many as fit."""
        new = [one for one in mentions if not self.session.knows(one.key)]
        taken = [new[place] for place in fitting_with_first([one.line for one in new], room)]
        won = [one for one in taken if self.session.claim(one.key)]
        if not won:
            return []
        left = [one.short_id for one in new if one not in taken]
        rows = [heading, *(one.line for one in won), *rest(left)]
        if any(one.mark == "touched" for one in won) and self.session.claim("touched"):
            rows.append(TOUCHED)
        return rows

    def _delivered(self, trigger: str, rows: list[str]) -> str:
        text = "\n".join(rows)
        if text:
            from gitmem.delivery.deliveries import record_delivery

            record_delivery(self.repo.common_dir, self.event.session, self.event.client, trigger, text)
        return text
