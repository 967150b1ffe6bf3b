"""Spares a large store most of the model's work, which for 100,000 texts takes a quarter of an hour.

LoCoMo's own turns are embedded by the model, once. Each later text is two halves of those, and
gets the token vectors that those halves had there, and their mean. Queries and timed saves always run the model.
"""

import pickle
import sqlite3
import threading
from bisect import bisect_left
from contextlib import closing, contextmanager
from unittest.mock import patch

import numpy as np

from gitmem.search.encoder import WORD, Embedding, Encoder, unit


@contextmanager
def kept_in(path, texts):
    """`texts` is what `locomo.texts` returned."""
    embed = Encoder.embed
    lock = threading.Lock()  # The index embeds a backlog in several threads.

    def kept(encoder, text):
        with lock:
            row = db.execute("SELECT output FROM embeddings WHERE text = ?", (text,)).fetchone()
        if not row:
            sentence, tokens, places = embed(encoder, text)
            row = [pickle.dumps((sentence, tokens.astype(np.float16), places))]
            with lock:
                db.execute("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", (text, *row))
        return Embedding(*pickle.loads(row[0]))

    def put_together(encoder, text):
        if not texts.get(text):
            return kept(encoder, text)
        tokens, places, offset = [], [], 0
        for turn, half in texts[text]:
            whole, words = kept(encoder, turn), list(WORD.finditer(turn))[half]
            start, end = words[0].start(), words[-1].end()
            inside = slice(bisect_left(whole.places, start), bisect_left(whole.places, end))
            tokens.append(whole.tokens[inside])
            places += [place - start + offset for place in whole.places[inside]]
            offset += end - start + 1
        tokens = np.concatenate(tokens).astype(np.float32)
        return Embedding(unit(tokens.mean(axis=0)), tokens, places)

    with closing(sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)) as db:
        db.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE IF NOT EXISTS embeddings (text TEXT PRIMARY KEY, output BLOB)"""
        )
        with patch.object(Encoder, "embed", put_together):
            yield
