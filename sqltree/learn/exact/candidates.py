"""Each feature's best split at each node of a level, kept in columns. Few of them ever become objects."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqltree.engines.base import Columns
from sqltree.learn.matrix.keys import Number


class Candidate(NamedTuple):
    """An ordered feature's cut lies between `low` and `high`. A figure that a regression lacks is NaN."""

    feature: int
    improvement: float
    """The decrease in impurity."""
    gain: float = math.nan
    split_info: float = math.nan
    gain_ratio: float = math.nan
    gini_index: float = math.nan
    known_share: float = 1.0
    has_missing: bool = False
    variant: int = 0
    """For a threshold, 1 if missing values go left."""
    low: Number | None = None
    high: Number | None = None
    exact: bool = True


_DEFAULTS = Candidate._field_defaults | {"low": math.nan, "high": math.nan}


@dataclass(frozen=True, slots=True)
class NodeCandidates:
    """One node's candidates, in the order of their features."""

    columns: Columns
    parts: list[Columns]
    span: slice

    def __len__(self) -> int:
        return int(self.span.stop - self.span.start)

    def where(self, is_kept: NDArray[Any]) -> "NodeCandidates":
        columns = {name: self[name][is_kept] for name in self.columns}
        return NodeCandidates(columns, self.parts, slice(0, int(is_kept.sum())))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name][self.span]

    def values(self, name: str) -> list[Any]:
        values: list[Any] = self[name].tolist()
        return [None if value != value else value for value in values] if name in ("low", "high") else values

    def at(self, position: int) -> Candidate:
        row = self.span.start + position
        *figures, low, high, exact = (self.columns[name].item(row) for name in Candidate._fields)
        return Candidate._make((*figures, None if low != low else low, None if high != high else high, exact))

    def details(self, position: int) -> dict[str, Any]:
        """The columns that only some searches give, such as the categories that go left."""
        row = self.span.start + position
        part, place = self.parts[self.columns["part"][row]], self.columns["place"][row]
        return {name: column.item(place) for name, column in part.items()}

    def left_codes(self, position: int) -> list[int] | None:
        """The categories that go left, where the search was for a subset."""
        row = self.span.start + position
        found = self.parts[self.columns["part"][row]].get("left_codes")
        return None if found is None else found[self.columns["place"][row]].tolist()


class Candidates:
    """Gathers the results of a level's searches."""

    def __init__(self) -> None:
        self._parts: list[Columns] = []

    def add(self, found: Columns) -> None:
        """`found` has `node`, some of a Candidate's fields, and any details."""
        if len(found["node"]):
            self._parts.append(found)

    def by_node(self) -> Mapping[int, NodeCandidates]:
        if not self._parts:
            return {}
        sizes = [len(part["node"]) for part in self._parts]
        columns = {
            name: np.concatenate(
                [
                    part[name] if name in part else np.full(size, _DEFAULTS[name])
                    for part, size in zip(self._parts, sizes, strict=True)
                ]
            )
            for name in ("node", *Candidate._fields)
        }
        columns["part"] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        columns["place"] = np.concatenate([np.arange(size, dtype=np.int32) for size in sizes])
        order = np.lexsort((columns["feature"], columns["node"]))
        columns = {name: column[order] for name, column in columns.items()}
        nodes, starts = np.unique(columns.pop("node"), return_index=True)
        details = [{name: part[name] for name in part.keys() - {"node", *columns}} for part in self._parts]
        spans = itertools.starmap(slice, itertools.pairwise([*starts.tolist(), len(order)]))
        return {
            node: NodeCandidates(columns, details, span)
            for node, span in zip(nodes.tolist(), spans, strict=True)
        }


def selected(found: Columns, rows: NDArray[Any]) -> Columns:
    return {name: column[rows] for name, column in found.items()}
