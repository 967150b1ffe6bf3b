"""Settings are git config keys under `gitmem.`."""

import os
from collections.abc import Sequence
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.util.errors import InputError

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", ""), False
)


class Settings:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    def text(self, name: str) -> str | None:
        values = self._repo.config().get(f"gitmem.{name.lower()}")
        return values[-1] if values else None

    def path(self, name: str) -> Path | None:
        value = self.text(name)
        return Path(os.path.expanduser(value)) if value else None

    def choice(self, name: str, options: Sequence[str]) -> str:
        """One of `options`; the first when unset."""
        value = self.text(name)
        if value is not None and value.lower() not in options:
            raise self._invalid(name, f"one of {', '.join(options)}")
        return options[0] if value is None else value.lower()

    def flag(self, name: str, *, default: bool) -> bool:
        value = self.text(name)
        if value is None:
            return default
        if value.lower() not in _BOOLEANS:
            raise self._invalid(name, "true or false")
        return _BOOLEANS[value.lower()]

    def _invalid(self, name: str, expected: str) -> InputError:
        return InputError(
            f"The setting gitmem.{name} is {self.text(name)!r}, but must be {expected}.",
            hint=f"Change it with `git config gitmem.{name} VALUE`.",
        )
