"""Another library's model in one form, and what the user adds to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.core.sizes import Sizes
from sqltree.model.ensemble import Link


class Test(NamedTuple):
    """A known value goes left if it is at most the `cut`, or else if it is one of the `codes`."""

    feature: int
    left: int
    right: int
    missing_left: bool
    cut: float | None = None
    """Compared as a double. If it is None and there are no `codes`, no known value goes left."""
    codes: frozenset[int] | None = None
    gain: float = 0.0


class ForeignNode(NamedTuple):
    """A tree is a sequence of these, with its root first."""

    weight: float
    rows: int | None
    value: float = 0.0
    """Of a boosted tree, only the leaves' are read, and they include the learning rate."""
    test: Test | None = None
    probabilities: tuple[float, ...] = ()
    impurity: float = 0.0
    deviation: float | None = None


ForeignTree = Sequence[ForeignNode]


@dataclass
class Feature:
    name: str
    categories: Sequence[Any] | None = None
    """What the codes 0, 1, 2, ... stand for. Without them, data holds the library's own numbers."""
    in_data: Sequence[Any] | None = None
    """The categories of its pandas dtype in the user's `data`, which need not be those of training."""
    known_codes: Sequence[int] = ()
    missing_range: tuple[float, float] | None = None


@dataclass
class Foreign:
    library: str
    kind: Literal["tree", "forest", "boosted"]
    features: Sequence[Feature]
    trees: Sequence[ForeignTree]
    """A boosted model's are in rounds, each with a tree for every one of the `base` scores."""
    classes: Sequence[Any] = ()
    link: Link = "identity"
    base: tuple[float, ...] = ()
    loss: str = "squared_error"
    """The nearest of sqltree's own."""
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Given:
    """What the user says of a model, and what their data shows."""

    names: Sequence[str] | None = None
    categories: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    columns: Mapping[str, Sequence[Any] | None] = field(default_factory=dict)
    """The data's columns, each with the categories of its pandas dtype, if it has one."""

    def features(self, own: Sequence[str]) -> list[Feature]:
        """`own` are the library's names, in which LightGBM has put an underscore for each space."""
        if self.names is not None and len(self.names) != len(own):
            raise SqlTreeError(
                f"The model has {len(own):,} features, and `features` names {len(self.names):,}. "
                "List them all, in the order of training."
            )
        by_underscored = {name.replace(" ", "_"): name for name in (*self.columns, *self.categories)}
        names = self.names or [
            name if name in self.columns else by_underscored.get(name, name) for name in own
        ]
        for name in self.categories:
            if name not in names:
                raise unknown("feature", name, names)
        return [Feature(name, self.categories.get(name), self.columns.get(name)) for name in names]


def refusal(what: str, reason: str) -> SqlTreeError:
    return SqlTreeError(f"Cannot import {what}: {reason}")


def check_size(n_nodes: int) -> None:
    """Readers call it before they make any node."""
    if n_nodes > (limit := Sizes().max_nodes):
        raise refusal(f"a model of {n_nodes:,} nodes", f"the limit is {limit:,}.")


def lost_categories(feature: str, why: str) -> SqlTreeError:
    return SqlTreeError(
        f"{why} Give the categories in the order of their codes, as in "
        f"categories={{{feature!r}: ['a', 'b']}}, or pass the DataFrame of training as `data`."
    )
