"""Every limit on input. Each is well above what people really bring, and docs/limits.md states them."""

from gitmem.util.errors import LimitError

TEXT_CHARACTERS = 20_000
LABEL_CHARACTERS = 200
WHEN_CHARACTERS = 500
SOURCE_CHARACTERS = 2000
LINKS = 32
TAGS = 32
LINKED_FILE_BYTES = 1_000_000
NOTEBOOK_BYTES = 100 * 2**20
HASHED_FILE_BYTES = 256 * 2**20

RESULTS = 1000
PATHS = 1000
QUESTIONS = 10_000
DREAMS = 100
ANSWERS = 10_000
PACKET_CHARACTERS = 3000
COMMAND_SECONDS = 86_400

INPUT_BYTES = 256 * 2**20
BATCH_MEMORIES = 100_000
NOTE_BYTES = 4 * 2**20
LAB_COLUMNS = 200
ENTRY_FILE_BYTES = 256 * 2**10
SECTION_FILE_BYTES = 32 * 2**20

EVENT_BYTES = 512 * 2**10
JSON_DEPTH = 24
MERGED_FILES = 2_000_000
TRANSCRIPT_BYTES = 2**30
TRANSCRIPT_LINE_BYTES = 16 * 2**20
LEARNED_COMMITS = 50_000
HOOK_BYTES = 32 * 2**20
REQUEST_BYTES = 2**20
REPLY_BYTES = 2**20


def linked_bytes(path: str) -> int:
    """How much of a linked file is read. A notebook may be larger, since most of it is outputs."""
    return NOTEBOOK_BYTES if path.lower().endswith(".ipynb") else LINKED_FILE_BYTES


def require_within(amount: int, limit: int, what: str, *, hint: str) -> None:
    if amount > limit:
        raise LimitError(f"Too many {what}: {amount:,}, and the limit is {limit:,}.", hint=hint)
