"""Errors that a user can act on. Callers branch on the type or `code`, never on the wording."""


class GitmemError(Exception):
    """Says what failed; `hint` says what to try."""

    code = "error"

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class InputError(GitmemError):
    code = "bad-input"

    def at(self, place: str | None) -> "InputError":
        """The same error, naming the row of a batch that it is in."""
        if place is None:
            return self
        return type(self)(f"{place}: {self.message} Nothing was saved.", hint=self.hint)


class LimitError(InputError):
    code = "over-limit"


class LinkError(InputError):
    code = "bad-link"


class SecretError(InputError):
    code = "secret"


class UnknownMemoryError(InputError):
    code = "unknown-memory"


class AmbiguousIdError(InputError):
    code = "ambiguous-id"


class NoRepositoryError(GitmemError):
    code = "no-repository"


class GitError(GitmemError):
    code = "git"
