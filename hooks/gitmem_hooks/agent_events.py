"""Answers an agent's hooks. The library is loaded only where the snapshot cannot say."""

import os
from pathlib import Path

from gitmem.briefing import session_checkouts, snapshot
from gitmem.briefing.budget import NOTE_TOKENS, fitting, tokens
from gitmem.briefing.deliveries import record_delivery
from gitmem.git.repository import Repository
from gitmem.settings import Settings
from gitmem_hooks import dialects
from gitmem_hooks.dialects import Event
from gitmem_hooks.session import REMINDED, Session

_REMINDER = (
    "gitmem: a pitfall, decision or workflow learned in this session is lost unless it is saved with "
    "`remember`, linked to the code it rests on. If there is none left to save, no action is needed."
)
_SETTLE = "Withheld until settled: `confirm` if still true, else `remember` with `replaces`, or `forget`."
_PROMPT_CHARACTERS = 1000
_PROMPT_MEMORIES = 3


def answer(raw: bytes) -> str:
    """The reply to a client's event; empty when there is nothing to say."""
    event = dialects.parse(raw)
    if event is None:
        return ""
    session_checkouts.note(
        Path(os.path.realpath(event.cwd)),
        snapshot.key_of(event.session),
        starting=event.moment == "start",
        subagent="/" in event.session,
    )
    if event.moment == "file" and not event.paths:
        return ""
    repo = Repository.discover(_folder(event))
    if repo.root is None or not _may_have_memories(repo, event):
        return ""
    text = _Turn(repo, repo.root, event).text()
    return dialects.reply(event, text) if text else ""


def _folder(event: Event) -> Path:
    """A file can lie in another worktree or a submodule, which has its own verdicts or memories."""
    cwd = Path(event.cwd)
    folder = session_checkouts.checkout_around(Path(event.paths[0]).parent) if event.paths else None
    # Memories come only from repositories in or around the one that the agent was started in.
    return folder if folder and folder.is_relative_to(cwd) else cwd


def _may_have_memories(repo: Repository, event: Event) -> bool:
    if snapshot.in_use(repo):
        return True
    if event.moment != "start":
        return False
    from gitmem.core.scopes import Scopes

    return "user" in Scopes(repo, Settings(repo)).existing()


class _Turn:
    def __init__(self, repo: Repository, root: Path, event: Event) -> None:
        self.repo, self.root, self.event = repo, root, event
        self.session = Session(repo.common_dir, event.session)
        self.settings = Settings(repo)

    def text(self) -> str:
        match self.event.moment:
            case "start":
                return self._start()
            case "compacting":
                # Gemini CLI announces an automatic compression before every turn, whether or not one follows.
                if self.event.client != "gemini-cli" or self.event.source == "manual":
                    self.session.forget()
                    self.session.claim("compacted")
                return ""
            case "stop":
                return self._reminder()
        # These clients have no event after compaction, so the briefing rides on the next one.
        briefing = self._briefing() if self.session.release("compacted") else ""
        notes = self._file_notes() if self.event.moment == "file" else self._prompt_notes()
        return "\n\n".join(filter(None, [briefing, notes]))

    def _start(self) -> str:
        # Cursor runs Claude Code's hooks as well as its own, and starts a conversation only once.
        if self.event.client != "cursor":
            self.session.forget("briefed" if self.event.source == "resume" else "")
        self.session.remove_abandoned()
        return self._briefing()

    def _briefing(self) -> str:
        from gitmem.briefing.cards import note_key, with_cards
        from gitmem.briefing.composing import compose
        from gitmem_hooks import library

        with library.opened(self.repo, self.event.client) as ws:
            briefing = compose(ws)
            cards = with_cards(ws, self.root).cards
        if not briefing.text or not self.session.claim(f"briefed-{snapshot.key_of(briefing.text)}"):
            return ""
        # What is stale already is not this session's doing.
        outdated = (key for card in cards.values() for key in snapshot.Card(*card).outdated)
        for key in (*map(note_key, briefing.memories), *outdated):
            self.session.claim(key)
        record_delivery(self.repo.common_dir, self.event.client, "start", len(briefing.memories))
        return briefing.text

    def _file_notes(self) -> str:
        real = (Path(os.path.realpath(path)) for path in self.event.paths)
        paths = [path.relative_to(self.root).as_posix() for path in real if path.is_relative_to(self.root)]
        cards = self._cards(paths)
        rows: list[str] = []
        if self.event.action != "read":
            outdated = {key: line for card in cards for key, line in card.outdated.items()}
            heading = "gitmem: the edited code no longer matches these memories:"
            rows = self._news(heading, outdated, NOTE_TOKENS - tokens(_SETTLE), "`git mem check`")
            if rows:
                rows.append(_SETTLE)
        holding = {key: line for card in cards for key, line in card.holding.items()}
        heading = f"gitmem: memories about {'this file' if len(paths) == 1 else 'these files'}:"
        rows += self._news(heading, holding, NOTE_TOKENS - tokens("\n".join(rows)), "`recall`")
        return self._delivered(rows)

    def _cards(self, paths: list[str]) -> list[snapshot.Card]:
        if not paths:
            return []
        known = snapshot.load(self.repo)
        if known and snapshot.has_current_approvals(self.repo, known):
            cards = [known.card(self.root, path) for path in paths if known.concerns(path)]
            if None not in cards:
                return list(filter(None, cards))
        from gitmem.briefing.cards import with_cards
        from gitmem_hooks import library

        with library.opened(self.repo, self.event.client) as ws:
            made = with_cards(ws, self.root, paths)
        return [snapshot.Card(*made.cards[path]) for path in paths if path in made.cards]

    def _prompt_notes(self) -> str:
        prompt = self.event.prompt.strip()[:_PROMPT_CHARACTERS]
        if not prompt or not self.settings.flag("promptRecall", default=False):
            return ""
        from gitmem.briefing.cards import note_key
        from gitmem.briefing.composing import quoted
        from gitmem.briefing.selection import deliverable
        from gitmem.core.lookup import Filter
        from gitmem.core.recall import recall
        from gitmem_hooks import library

        with library.opened(self.repo, self.event.client) as ws:
            ws.records_use = False  # A prompt is not a query, and may hold anything.
            found = recall(ws, prompt, Filter(), limit=8, all=False, as_of=None, min_score=None)
            best = deliverable(found.memories)[:_PROMPT_MEMORIES]
        notes = {note_key(memory): quoted(memory) for memory in best}
        heading = "gitmem: memories that may bear on this prompt:"
        return self._delivered(self._news(heading, notes, NOTE_TOKENS, "`recall`"))

    def _reminder(self) -> str:
        """Once only: it costs the user another turn of the agent."""
        if self.event.continued or not self.settings.flag("saveReminder", default=False):
            return ""
        return _REMINDER if self.session.claim(REMINDED) else ""

    def _news(self, heading: str, notes: dict[str, str], room: int, rest: str) -> list[str]:
        """The notes that this session has not had, as many as fit."""
        keys = [key for key in notes if not self.session.knows(key)]
        lines = fitting(map(notes.__getitem__, keys), room - tokens(f"{heading}\n… and 1,000 more: {rest}\n"))
        won = [line for key, line in zip(keys, lines, strict=False) if self.session.claim(key)]
        more = [f"… and {len(keys) - len(lines):,} more: {rest}"] if len(lines) < len(keys) else []
        return [heading, *won, *more] if won else []

    def _delivered(self, rows: list[str]) -> str:
        if rows:
            count = sum(row.startswith("[") for row in rows)
            record_delivery(self.repo.common_dir, self.event.client, self.event.moment, count)
        return "\n".join(rows)
