"""Finds out whether a shell line runs a command, such as `git push --force`. Nothing is run or expanded."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Words = Sequence[str]

SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
# Each runs the command that follows its own options.
_WRAPPERS = (
    *("sudo", "doas", "env", "command", "exec", "time", "timeout", "nice", "ionice", "nohup", "setsid"),
    *("stdbuf", "caffeinate", "xargs", "parallel", "watch", "dotenv", "cross-env", "xvfb-run", *SHELLS),
)
# These also choose which copy of the program runs.
_RUNNERS = (
    *("npx", "bunx", "uvx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bundle exec"),
    *("uv run", "poetry run", "pipenv run", "pipx run", "pdm run", "hatch run", "conda run"),
)
# Their long options have one dash, so `-race` is no bundle of four.
_WITHOUT_BUNDLES = ("go", "find", "terraform", "tofu", "java", "gcc", "clang", "ffmpeg", "openssl")
_LONGEST_BUNDLE = 6
# Whether any other option takes the next word as its value is not known, so both readings count.
_WITHOUT_VALUE = r"--|--no-.*|.*=.*|--(silent|quiet|verbose|yes|global|recursive)|-[qyE0]|-\w[\d{].*"
_NEVER_VALUES = ("run", "exec", "help", "echo")
# `-n prod` is not `prod -n dev`.
_KEEPING_THEIR_VALUE = ("-c", "-e", "-k", "-m", "-n", "-C", "-X")
_DEEPEST_SCRIPT = 4
_MOST_WORDS = 500
_LONGEST_WORD = 20_000


def runs(line: str, command: str) -> bool:
    """Whether a simple command in the line starts with the words of `command`, and has its options anywhere."""
    variables, start, rest = parts(command)
    # Most lines end here, before the parser is loaded.
    if not start or not all(_plain(word) in line for word in [_program(start[0]), *start[1:]]):
        return False
    # A rule against a bare `pytest` most likely asks for `uv run pytest`.
    wrappers = _WRAPPERS if len(start) == 1 and not rest else _WRAPPERS + _RUNNERS
    return any(
        _after(inner, start) and _has(inner, rest) and set(variables) <= set(words)
        for words in simple_commands(line)
        for inner in _unwrapped(words, wrappers)
    )


def parts(command: str) -> tuple[Words, Words, Words]:
    """The variables in front, the words up to the first option, and the rest."""
    words = _split(command)
    variables = list(takewhile(_is_variable, words))
    start = list(takewhile(lambda word: not word.startswith("-"), words[len(variables) :]))
    return variables, start, words[len(variables) + len(start) :]


@lru_cache(maxsize=8)
def simple_commands(line: str, depth: int = 0) -> list[Words]:
    """The words of each, also of those in substitutions and in a script that is handed to a shell."""
    from ast_grep_py import SgRoot

    found: list[Words] = []
    for node in SgRoot(line.encode(errors="replace").decode(), "bash").root().find_all(kind="command"):
        words, input = _words_and_input(node)
        found.append(words)
        if depth < _DEEPEST_SCRIPT:
            for inner in _unwrapped(words, _WRAPPERS):
                script = _script(inner, input)
                found += simple_commands(script, depth + 1) if script else []
    return found


def _words_and_input(command: "SgNode") -> tuple[Words, str]:
    """The input is that of a here-document or a here-string."""
    nodes, parent = command.children(), command.parent()
    # The grammar gives a redirection to the whole list that it ends.
    while parent and parent.kind() in ("list", "pipeline") and parent.range().end == command.range().end:
        parent = parent.parent()
    if parent and parent.kind() == "redirected_statement":
        nodes += parent.children()[1:]
    words, input = [], ""
    for node in nodes:
        match node.kind():
            case "heredoc_redirect":
                input = "".join(part.text() for part in node.children() if part.kind() == "heredoc_body")
            case "herestring_redirect":
                input = " ".join(_split(node.children()[-1].text()))
            case "file_redirect":  # The grammar takes all later words for more destinations.
                words += [part.text() for part in node.field_children("destination")[1:]]
            case _:
                words.append(" ".join(_split(node.text()[:_LONGEST_WORD])))
    return words[:_MOST_WORDS], input


def _script(words: Words, input: str) -> str:
    if words[0] == "eval":
        return " ".join(words[1:])
    if _program(words[0]) not in SHELLS:
        return ""
    last = max(_operands(words, 1), default=None)
    if last is None:
        return input
    option = next((at for at in range(last) if re.fullmatch(r"-[a-z]*c[a-z]*", words[at])), None)
    return "" if option is None else words[next(_operands(words, option))]


def _unwrapped(words: Words, wrappers: Sequence[str]) -> Iterator[Words]:
    """The command itself, and each that it may run in turn: `sudo nice make`, `nice make`, `make`."""
    starts = {len(list(takewhile(_is_variable, words)))}
    for at in range(len(words)):
        if at not in starts:
            continue
        inner = words[at:]
        yield inner
        if _program(inner[0]) == "find":
            starts.update(at + n + 1 for n, word in enumerate(inner) if word in ("-exec", "-execdir"))
        elif inner[0] != "command" or not _has(inner[:2], ["-v"]):  # That only looks it up.
            for end in (end for wrapper in wrappers for end in _after(inner, wrapper.split())):
                starts.update(at + place for place in _operands(inner, end))


def _after(words: Words, start: Words) -> set[int]:
    """The places at which `start` may end, as in `git -C web push`. Empty if the command starts otherwise."""
    ends = {1} if _program(words[0]) == _program(start[0]) else set()
    for wanted in start[1:]:
        ends = {at + 1 for end in ends for at in _operands(words, end) if _plain(words[at]) == _plain(wanted)}
    return ends


def _operands(words: Words, first: int) -> Iterator[int]:
    """The places of the words that may be the next one after options, their values and a time limit."""
    may_be_value = False
    for at in range(first, len(words)):
        word = words[at]
        if word.startswith(("-", "+")):
            may_be_value = word[0] == "-" and not re.fullmatch(_WITHOUT_VALUE, word)
            continue
        yield at
        is_duration = word.rstrip("smhd").replace(".", "").isdigit()
        if word in _NEVER_VALUES or not (may_be_value or is_duration or _is_variable(word)):
            return
        may_be_value = False


def _has(words: Words, wanted: Words) -> bool:
    has_bundles = _program(words[0]) not in _WITHOUT_BUNDLES
    return set(_pieces(wanted, has_bundles)) <= set(_pieces(words[1:], has_bundles))


def _pieces(words: Words, has_bundles: bool) -> Iterator[str]:
    """`-rf` is `-f -r`, `--env=prod` is `--env prod`, and `-j8` has `-j`."""
    for before, word in zip(["", *words], words, strict=False):
        if before in _KEEPING_THEIR_VALUE and not word.startswith("-"):
            yield f"{before} {word}"
        if before == "-m":
            continue  # a message or a module, whatever it looks like
        letters = word[1:]
        if not word.startswith("-"):
            yield _plain(word)
        elif has_bundles and letters.isalpha() and len(letters) <= _LONGEST_BUNDLE:
            yield from (f"-{letter}" for letter in letters)
        elif letters[:1].isalpha() and letters[1:].startswith(tuple(".0123456789")):
            yield from _pieces([word[:2], word[2:]], has_bundles)
        else:
            yield from word.split("=", 1)


def _split(text: str) -> list[str]:
    if not any(mark in text for mark in "'\"\\"):
        return text.split()
    try:
        return shlex.split(text)
    except ValueError:  # a quote that is never closed
        return text.split()


def _program(word: str) -> str:
    """Without its folder, its `.exe`, and the version that `npx` takes."""
    return word.rpartition("/")[2].partition("@")[0].removesuffix(".exe")


def _plain(word: str) -> str:
    """A path as it may also be written: `./dist/` is `dist`."""
    return word.rstrip("/").removeprefix("./") or word


def _is_variable(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()
