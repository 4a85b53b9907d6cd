"""Universal Binary JSON (ubjson.org), in which XGBoost saves unless the file's name ends in .json."""

import io
from typing import Any

import numpy as np

from sqltree.importing.files import require

_NUMBERS = {b"i": ">i1", b"U": ">u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def loads(content: bytes) -> Any:
    reader = _Reader(content)
    return reader.value(reader.take(1))


class _Reader:
    def __init__(self, content: bytes) -> None:
        self._stream, self._size = io.BytesIO(content), len(content)

    def take(self, count: int) -> bytes:
        require(0 <= count <= self._size - self._stream.tell(), "it ends too early")
        return self._stream.read(count)

    def value(self, marker: bytes) -> Any:
        if marker in _NUMBERS:
            return self._numbers(marker, 1)[0]
        if marker == b"S":
            return self._text(self.take(1))
        if marker == b"[":
            return self._array()
        if marker == b"{":
            return {self._text(each): self.value(self.take(1)) for each in iter(lambda: self.take(1), b"}")}
        require(marker in _CONSTANTS, f"it has the unknown marker {marker!r}")
        return _CONSTANTS[marker]

    def _numbers(self, marker: bytes, count: int) -> Any:
        dtype = np.dtype(_NUMBERS[marker])
        return np.frombuffer(self.take(count * dtype.itemsize), dtype).tolist()

    def _text(self, marker: bytes) -> str:
        return self.take(self.value(marker)).decode()

    def _array(self) -> Any:
        marker = self.take(1)
        if marker == b"$":
            of_items, _ = self.take(1), self.take(1)
            return self._numbers(of_items, self.value(self.take(1)))
        if marker == b"#":
            return [self.value(self.take(1)) for _ in range(self.value(self.take(1)))]
        items = []
        while marker != b"]":
            items.append(self.value(marker))
            marker = self.take(1)
        return items
