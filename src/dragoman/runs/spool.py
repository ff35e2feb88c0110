"""A list that moves to disk as it grows, so that a million lines take little memory."""

import struct
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, Protocol, TypeVar

Item = TypeVar("Item")
Item_co = TypeVar("Item_co", covariant=True)
_IN_MEMORY_BYTES = 1_000_000
_OFFSET, _START_AND_END = struct.Struct("q"), struct.Struct("qq")


class Indexed(Protocol[Item_co]):
    """What a list and a spool have in common."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Item_co: ...

    def __iter__(self) -> Iterator[Item_co]: ...


class Spool:
    """Append to it first; then any thread may read it."""

    def __init__(self, items: Iterable[bytes] = ()) -> None:
        self._file, self._offsets = self._new_file(), self._new_file()
        self._offsets.write(_OFFSET.pack(0))
        self._size = self._length = 0
        self._reading = threading.Lock()
        for item in items:
            self.append(item)

    def append(self, item: bytes) -> None:
        self._size += self._file.write(item)
        self._offsets.write(_OFFSET.pack(self._size))
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> bytes:
        if not 0 <= index < self._length:
            raise IndexError(index)
        with self._reading:
            self._offsets.seek(index * _OFFSET.size)
            start, end = _START_AND_END.unpack(self._offsets.read(_START_AND_END.size))
            self._file.seek(start)
            return self._file.read(end - start)

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def _new_file(self) -> "SpooledTemporaryFile[bytes]":
        file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


class Computed(Generic[Item]):
    """A list whose items are made as they are asked for."""

    def __init__(self, length: int, item: Callable[[int], Item]) -> None:
        self._length, self._item = length, item

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Item:
        return self._item(index)

    def __iter__(self) -> Iterator[Item]:
        return map(self._item, range(self._length))
