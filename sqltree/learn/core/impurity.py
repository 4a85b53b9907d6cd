"""The impurities of classes, from their shares. A share is a number, or an array with one for each node."""

from collections.abc import Callable, Iterable
from typing import Any


def gini(shares: Iterable[Any]) -> Any:
    return sum([share * (1 - share) for share in shares])


def entropy(shares: Iterable[Any], log: Callable[[Any], Any]) -> Any:
    return 0.0 - sum([share * log(share + 1e-300) for share in shares])
