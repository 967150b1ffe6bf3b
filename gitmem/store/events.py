"""The event format. docs/internals/storage.md explains it; a change here must keep old events readable."""

import hashlib
import json
import re
from datetime import datetime
from typing import Any, NamedTuple

from gitmem.git.repository import OBJECT_ID
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.shapes import EVENT_ID as EVENT_ID
from gitmem.store.shapes import MEMORY_ID as MEMORY_ID
from gitmem.store.shapes import WORD, mismatch, nested_deeper
from gitmem.util import limits

FORMAT_VERSION = 1
MAX_CLOCK = 2**53 - 1
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


def _is_time(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(_TIME.fullmatch(value) and datetime.fromisoformat(value))
    except ValueError:
        return False


_KNOWN_KEYS = {
    name: {"reason", *(key.removesuffix("?") for key in type.shape)} for name, type in EVENT_TYPES.items()
}
_ENVELOPE = {
    "type": str,
    "collection": WORD,
    "memory": MEMORY_ID,
    "clock": lambda clock: type(clock) is int and 0 <= clock <= MAX_CLOCK,
    "recorded": _is_time,
    "since": _is_time,
    "derived?": str,
    "origin": {
        "author": str,
        "tool": str,
        "session?": str,
        "branch?": str,
        "head?": OBJECT_ID,
        "project?": str,
        "seen?": OBJECT_ID,
        "worktree?": str,
    },
    "data": {"reason?": str},
}


class InvalidEventError(ValueError):
    """Says why an event is skipped."""


class Origin(NamedTuple):
    """Where an event claims to come from."""

    author: str
    tool: str
    session: str | None = None
    branch: str | None = None
    head: str | None = None
    project: str | None = None  # only in the user's store, whose links belong to many repositories
    seen: str | None = None  # the default branch's last commit that the writer had taken in
    worktree: str | None = None  # tells a clone's linked worktrees apart


class Event(NamedTuple):
    id: str
    type: str
    collection: str
    memory: str
    clock: int
    recorded: str
    since: str
    origin: Origin
    data: dict[str, Any]
    derived: str | None  # what every clone derives this event from; it alone then gives the id
    body: bytes

    @property
    def path(self) -> str:
        return f"{self.recorded[:7]}/{self.recorded[8:10]}/{self.id[0]}/{self.id}.json"


def make_event(
    type: str,
    memory: str,
    data: dict[str, Any],
    *,
    collection: str,
    clock: int,
    recorded: str,
    since: str,
    origin: Origin,
    derived: str | None = None,
) -> Event:
    """Build an event that every reader accepts, or raise InvalidEventError. None is left out."""
    fields = {
        "version": FORMAT_VERSION,
        "type": type,
        "collection": collection,
        "memory": memory,
        "clock": min(clock, MAX_CLOCK),
        "recorded": recorded,
        "since": since,
        "origin": _present(origin._asdict()),
        "data": _present(data),
        "derived": derived,
    }
    return parse_event(canonical(_present(fields)))


def parse_event(body: bytes) -> Event:
    """Read an event that anyone may have written."""
    fields = _parse_json(body)
    if mismatch(fields, {"version": int}):
        raise InvalidEventError("no format version")
    if fields["version"] != FORMAT_VERSION:
        raise InvalidEventError("written in another format version; upgrade gitmem to read it")
    _require_shape(fields, _ENVELOPE)
    if fields["type"] not in EVENT_TYPES:
        raise InvalidEventError("of an unknown type; upgrade gitmem to read it")
    _require_shape(fields["data"], EVENT_TYPES[fields["type"]].shape, "data")
    body = canonical(fields)
    return _from_fields(event_id(fields["derived"].encode() if fields.get("derived") else body), fields, body)


def load_event(id: str, body: bytes) -> Event:
    """Read an event that `parse_event` accepted before."""
    return _from_fields(id, json.loads(body), body)


def event_id(identity: bytes) -> str:
    return hashlib.sha256(identity).hexdigest()[:32]


def canonical(fields: dict[str, Any]) -> bytes:
    try:
        text = json.dumps(fields, sort_keys=True, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return text.encode() + b"\n"
    except ValueError:
        raise InvalidEventError(
            "holds text that is not valid Unicode, or a number that is not finite"
        ) from None


def _parse_json(body: bytes) -> Any:
    if len(body) > limits.EVENT_BYTES:
        raise InvalidEventError(f"larger than {limits.EVENT_BYTES:,} bytes")
    try:
        fields = json.loads(body)
        # Most events have too few brackets to be worth the walk.
        too_deep = body.count(b"[") + body.count(b"{") >= limits.JSON_DEPTH and nested_deeper(
            fields, limits.JSON_DEPTH
        )
    except RecursionError:
        too_deep = True
    except ValueError:
        raise InvalidEventError("not JSON") from None
    if too_deep:
        raise InvalidEventError(f"JSON nested more than {limits.JSON_DEPTH} deep")
    return fields


def _require_shape(value: Any, shape: dict[str, Any], name: str = "") -> None:
    where = mismatch(value, shape, name)
    if where:
        raise InvalidEventError(f"bad value for {where}")


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _from_fields(id: str, fields: dict[str, Any], body: bytes) -> Event:
    # Only checked keys pass, so no reader meets a value of a shape it does not expect.
    known = _KNOWN_KEYS[fields["type"]]
    return Event(
        id,
        fields["type"],
        fields["collection"],
        fields["memory"],
        fields["clock"],
        fields["recorded"],
        fields["since"],
        Origin(*map(fields["origin"].get, Origin._fields)),
        {name: value for name, value in fields["data"].items() if name in known and value is not None},
        fields.get("derived") or None,
        body,
    )
