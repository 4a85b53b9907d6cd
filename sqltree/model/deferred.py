"""A tuple that is made when it is first read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Deferred(Sequence[T]):
    """It compares, hashes, prints and pickles as that tuple does."""

    __slots__ = ("_source",)

    def __init__(self, make: Callable[[], Iterable[T]]) -> None:
        self._source: Callable[[], Iterable[T]] | tuple[T, ...] = make

    def _items(self) -> tuple[T, ...]:
        source = self._source
        if not isinstance(source, tuple):
            self._source = source = tuple(source())
        return source

    def __getitem__(self, position: Any) -> Any:
        return self._items()[position]

    def __iter__(self) -> Iterator[T]:
        return iter(self._items())

    def __len__(self) -> int:
        return len(self._items())

    def __eq__(self, other: object) -> bool:
        return self._items() == other

    def __hash__(self) -> int:
        return hash(self._items())

    def __repr__(self) -> str:
        return repr(self._items())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._items(),)
