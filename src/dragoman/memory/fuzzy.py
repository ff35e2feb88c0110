"""Finding similar entries: scan every signature, and then compare the few best texts in full.

An inverted index would make each write touch a page for each word. Signatures are only appended,
and a million of them are scanned in a few milliseconds.
"""

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dragoman.languages import locale_of, parse_language
from dragoman.memory import similarity
from dragoman.memory.database import Database
from dragoman.memory.keys import Query, pair_of
from dragoman.segment import Match

MOST_MATCHES = 3
_COMPARED = 64
# Words can share a bit, so signatures may be a little less alike than their texts.
_LEAST_SHARED_BITS = 0.6
# Small enough for a scan to stay in the processor's cache.
_CHUNK = 32_768


@dataclass(frozen=True)
class _Chunk:
    """Signatures, from the fewest bits set to the most."""

    ids: NDArray[np.uint64]
    # A row for each 64 bits, a column for each entry.
    bits: NDArray[np.uint64]
    counts: NDArray[np.uint16]


class _Pool:
    """The signatures of one pair's approved entries, or of its others."""

    def __init__(self) -> None:
        self._chunks: list[_Chunk] = []
        self._last_block = 0

    def catch_up(self, connection: sqlite3.Connection, pair: str, approved: bool) -> None:
        """Take in what any process has added since the last look."""
        rows = connection.execute(
            "SELECT id, block FROM signatures WHERE pair = ? AND approved = ? AND id > ?",
            (pair, approved, self._last_block),
        ).fetchall()
        if not rows:
            return
        self._last_block = max(number for number, _ in rows)
        records = np.frombuffer(b"".join(block for _, block in rows), "<u8")
        columns = records.reshape(-1, similarity.RECORD.size // 8).T
        # Only chunks of like size are merged, so that small additions stay cheap.
        while self._chunks and len(self._chunks[-1].ids) < min(_CHUNK, 2 * columns.shape[1]):
            last = self._chunks.pop()
            columns = np.hstack([np.vstack([last.ids, last.bits]), columns])
        counts = np.bitwise_count(columns[1:]).sum(axis=0, dtype=np.uint16)
        order = np.argsort(counts, kind="stable")
        for start in range(0, len(order), _CHUNK):
            part = order[start : start + _CHUNK]
            taken = np.ascontiguousarray(columns[:, part])
            self._chunks.append(_Chunk(taken[0], taken[1:], counts[part]))

    def alike(self, signature: bytes) -> Iterator[tuple[NDArray[np.uint64], NDArray[np.float64]]]:
        """The ids that share enough bits with `signature`, and the share that each has."""
        wanted = np.frombuffer(signature, "<u8")
        count = int(np.bitwise_count(wanted).sum())
        ratio = _LEAST_SHARED_BITS / (2 - _LEAST_SHARED_BITS)
        for chunk in self._chunks:
            if chunk.counts[-1] < count * ratio or chunk.counts[0] > count / ratio:
                continue
            shared = np.zeros(len(chunk.ids), np.uint16)
            for row, word in zip(chunk.bits, wanted, strict=True):
                if word:
                    shared += np.bitwise_count(row & word)
            least = (count + int(chunk.counts[0])) * _LEAST_SHARED_BITS / 2
            near = np.flatnonzero(shared >= int(np.ceil(least)))
            yield chunk.ids[near], 2 * shared[near] / (chunk.counts[near] + count)


class FuzzyIndex:
    """Thread-safe. A pair's signatures are read on its first search."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._pools: defaultdict[tuple[str, bool], _Pool] = defaultdict(_Pool)
        self._lock = threading.Lock()

    def search(self, query: Query, as_examples: bool, without: bytes) -> tuple[Match, ...]:
        """`without` is the key of a machine's entry to leave out."""
        text, locale = query.segment.text, locale_of(query.target)
        words = similarity.words_of(text) if len(text) <= similarity.MAX_CHARACTERS else []
        ids = self._likely(query, similarity.signature(words), as_examples) if words else []
        if not ids:
            return ()
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT source, translation, approved, target FROM entries"
                " WHERE id IN (SELECT value FROM json_each(?))"
                " AND (approved OR NOT flagged AND key != ?)",
                (json.dumps(ids), without),
            ).fetchall()
        matches = set()
        for source, translation, approved, target in rows:
            # An engine would copy another locale's wording, or this text's in another context.
            if as_examples and (source == text or locale_of(parse_language(target)) != locale):
                continue
            alike = similarity.similarity(words, similarity.words_of(source))
            if alike >= similarity.THRESHOLD:
                # Case and punctuation are not compared, and 1 is kept for the very same text.
                shown = alike if source == text else min(alike, 0.99)
                matches.add(Match(source, translation, shown, bool(approved)))
        ranked = sorted(
            matches, key=lambda m: (-m.similarity, -m.approved, m.source, m.translation)
        )
        return tuple(ranked[:MOST_MATCHES])

    def _likely(self, query: Query, signature: bytes, approved_only: bool) -> list[int]:
        pair = pair_of(query.source, query.target)
        found: list[tuple[NDArray[np.uint64], NDArray[np.float64]]] = []
        with self._lock:
            for approved in (True,) if approved_only else (True, False):
                pool = self._pools[pair, approved]
                with self._database.reading() as connection:
                    pool.catch_up(connection, pair, approved)
                found += pool.alike(signature)
        if not found:
            return []
        ids, shares = (np.concatenate(column) for column in zip(*found, strict=True))
        best = np.flatnonzero(shares >= _LEAST_SHARED_BITS)
        if len(best) > _COMPARED:
            best = best[np.argpartition(-shares[best], _COMPARED)[:_COMPARED]]
        return list(ids[best].tolist())
