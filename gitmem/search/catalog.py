"""What ranking must know about every passage, as arrays indexed by passage id."""

import sqlite3
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.intp]
Mask = NDArray[np.bool_]

NUMBER, LENGTH, GROUP, PREVIOUS, EMBEDDED, IS_WHEN, NEXT = range(7)
REMOVED = 0


class Catalog:
    """Ids start at 1, so that 0 can stand for no passage: it is in no group."""

    def __init__(self) -> None:
        self.size = 1
        self._change = 0
        self._groups = {"": REMOVED}
        self._columns = np.zeros((NEXT + 1, 1), np.int32)

    def catch_up(self, db: sqlite3.Connection, change: int) -> None:
        if change == self._change:
            return
        cursor = db.execute(
            "SELECT id, number, length, grp, previous, embedded, is_when FROM passages WHERE change > ?",
            (self._change,),
        )
        while rows := cursor.fetchmany(10_000):
            ids, numbers, lengths, names, previous, embedded, is_when = zip(*rows, strict=True)
            self.size = max(self.size, max(ids) + 1)
            if self.size > self._columns.shape[1]:
                self._columns = np.pad(self._columns, ((0, 0), (0, self.size)))
            groups = [self._groups.setdefault(name, len(self._groups)) for name in names]
            self._columns[:NEXT, ids] = numbers, lengths, groups, previous, embedded, is_when
            self._columns[NEXT, previous] = ids
            self._columns[NEXT, 0] = 0
        self._change = change

    def column(self, name: int) -> NDArray[np.int32]:
        return self._columns[name, : self.size]

    def select(self, groups: Collection[str] | None, numbers: Collection[int] | None = None) -> Mask:
        chosen = np.zeros(self.size, np.bool_)
        for name in self._groups.keys() - {""} if groups is None else self._groups.keys() & groups:
            chosen |= self.column(GROUP) == self._groups[name]
        if numbers is not None:
            chosen &= np.isin(self.column(NUMBER), np.fromiter(numbers, np.int32, len(numbers)))
        return chosen

    def texts(self) -> Mask:
        """Without the `when` lines: two memories are alike by what they say."""
        return np.logical_not(self.column(IS_WHEN))

    def has_when(self, passage: int) -> bool:
        """A `when` line follows the last passage of its text."""
        return passage + 1 < self.size and bool(self.column(IS_WHEN)[passage + 1])

    def embedded(self) -> Mask:
        return self.column(EMBEDDED) > 0

    def unembedded(self) -> Ids:
        return np.flatnonzero((self.column(EMBEDDED) == 0) & (self.column(GROUP) != REMOVED))
