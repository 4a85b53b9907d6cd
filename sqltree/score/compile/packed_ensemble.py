"""An ensemble packed into one list of numbers, and short expressions that traverse all its trees.

The text grows by some 15 characters a node, and an engine plans it at once, where the CASEs of a forest
would take minutes. Only DuckDB and Spark run it. packed_ensemble.sql says how nodes are encoded.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqltree.model import Model, Node, TreeData
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.keys import key_spec
from sqltree.score.compile.raw_score import raw_score, scored_classes
from sqltree.sql.render import render

_MISSING, _FIRST = 0, 2
"""Keys. The first category has `_FIRST`, as have values up to the first threshold; 1 is unseen."""
_WORD = 32


class PackedEnsemble:
    def __init__(self, model: Model, conditions: Conditions) -> None:
        self._model, self._conditions = model, conditions
        thresholds: dict[int, set[Any]] = {feature: set() for feature in model.tested_features}
        for tree in model.trees:
            for node in tree.nodes:
                if node.feature is not None and node.threshold is not None:
                    thresholds[node.feature].add(node.threshold)
        self._keys = {
            feature: {
                level: at
                for at, level in enumerate(
                    model.named_categories.get(model.features[feature]) or sorted(cuts), _FIRST
                )
            }
            for feature, cuts in thresholds.items()
        }
        self._slots = {feature: at for at, feature in enumerate(self._keys)}

    def scores(self, classes: Sequence[int | None]) -> str:
        """The list of the scores of one class, or of all the `scored_classes`."""
        scores = [raw_score(self._model, each) for each in classes]
        values = {"starts": [each.intercept for each in scores], "divisor": scores[0].divisor}
        if self._shares_trees(classes):
            vectors = _SparseVectors(len(classes))
            table = self._table([scores[0].trees], lambda node: vectors.span(node.probabilities))
            return self._render("score/compile/packed_scores.sql", table | values | vectors.values())
        places: dict[float, int] = {}
        value = scores[0].value
        table = self._table(
            [each.trees for each in scores], lambda node: places.setdefault(value(node), len(places))
        )
        return self._render(
            "score/compile/packed_scores.sql", table | values | {"figures": list(places), "classes": None}
        )

    def contributions(self, about: int | None, chosen: str | None = None) -> str:
        """A list with a figure for each of the tested features.

        They are for the class `about`, or for the one whose position the expression `chosen` gives.
        """
        model = self._model
        classes = scored_classes(model) if chosen else [about]
        scores = [raw_score(model, each) for each in classes]
        values: dict[str, Any] = {"divisor": scores[0].divisor, "chosen": chosen, "classes": None}
        if self._shares_trees(classes):
            groups, vectors = [scores[0].trees], _SparseVectors(len(classes))
            values["spans"] = [
                vectors.span(tuple(map(float.__sub__, node.probabilities, parent.probabilities)))
                for node, parent in _edges(groups)
            ]
            values |= vectors.values()
        else:
            groups, value = [each.trees for each in scores], scores[0].value
            values["figures"] = [value(node) - value(parent) or 0 for node, parent in _edges(groups)]
        return self._render(
            "score/compile/packed_contributions.sql", self._table(groups, lambda node: 0) | values
        )

    def _shares_trees(self, classes: Sequence[int | None]) -> bool:
        return len(classes) > 1 and self._model.ensemble is not None and self._model.ensemble.kind == "forest"

    def _render(self, template: str, values: dict[str, Any]) -> str:
        features, conditions = self._model.features, self._conditions
        keys = [key_spec(conditions, features[at], list(levels)) for at, levels in self._keys.items()]
        return render(template, conditions.dialect.name, keys=keys, **values)

    def _table(self, groups: Sequence[Sequence[TreeData]], leaf: Callable[[Node], int]) -> dict[str, Any]:
        """The nodes are listed tree by tree, in the order of `_edges`. Each group has as many trees."""
        trees = [tree for group in groups for tree in group]
        n_nodes = sum(len(tree.nodes) for tree in trees)
        words: list[int] = []
        sets: dict[tuple[int, int], int] = {}
        splits: list[tuple[int, int, int, int]] = []
        codes: list[int] = []
        roots = []
        for tree in trees:
            roots.append(first := len(codes) + 1)
            for node in tree.nodes:
                if node.feature is None:
                    codes.append(-1 - leaf(node))
                    continue
                keys, slot = self._keys[node.feature], self._slots[node.feature]
                right = tree.nodes[node.children[1]]
                if node.split == "subset":
                    n_words = (len(keys) + _FIRST) // _WORD + 1
                    bits = _going_right(keys, tree.nodes[node.children[0]], right)
                    cut = sets.setdefault((bits, n_words), len(words))
                    if cut == len(words):
                        words += [(bits >> (_WORD * at)) % 2**_WORD for at in range(n_words)]
                else:
                    cut = len(keys) + _FIRST if node.threshold is None else keys[node.threshold]
                    slot += len(self._keys) * right.takes_missing
                splits.append(
                    (len(codes), first + node.children[0], cut, 2 * slot + (node.split == "subset"))
                )
                codes.append(0)
        slot_bits = (4 * len(self._keys)).bit_length()
        cut_bits = max((cut for _, _, cut, _ in splits), default=0).bit_length()
        for at, child, cut, slot in splits:
            codes[at] = (child << cut_bits | cut) << slot_bits | slot
        return {
            "table": {
                "codes": codes + words,
                "n_nodes": n_nodes,
                "slot_bits": slot_bits,
                "cut_bits": cut_bits,
            },
            "roots": [codes[at - 1] for at in roots],
            "heights": [max(1, tree.depth) for tree in trees],
            "n_groups": len(groups),
        }


class _SparseVectors:
    """Vectors with a number for each class, in compressed sparse rows. Equal vectors are held once."""

    def __init__(self, n_classes: int) -> None:
        self._bits = n_classes.bit_length()
        self._n_classes = n_classes
        self._spans: dict[Sequence[float], int] = {}
        self._classes: list[int] = []
        self._figures: list[float] = []

    def span(self, numbers: Sequence[float]) -> int:
        """Where the entries start, and in the low bits how many follow the first."""
        if (span := self._spans.get(numbers)) is None:
            kept = [at for at, number in enumerate(numbers) if number] or [0]
            span = self._spans[numbers] = (len(self._classes) + 1) << self._bits | len(kept) - 1
            self._classes += kept
            self._figures += [numbers[at] for at in kept]
        return span

    def values(self) -> dict[str, Any]:
        return {
            "classes": self._classes,
            "figures": self._figures,
            "span_bits": self._bits,
            "n_classes": self._n_classes,
        }


def _going_right(keys: dict[Any, int], left: Node, right: Node) -> int:
    """A bit for each key. It is negative where all but a few are set."""
    named = left if right.takes_unseen else right
    bits = sum(1 << keys[category] for category in named.categories) | named.takes_missing << _MISSING
    return ~bits if right.takes_unseen else bits


def _edges(groups: Sequence[Sequence[TreeData]]) -> Iterator[tuple[Node, Node]]:
    """Each node with its parent, and a root with itself."""
    for tree in (tree for group in groups for tree in group):
        yield from ((node, tree.nodes[node.parent or 0]) for node in tree.nodes)
