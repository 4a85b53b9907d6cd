"""An ensemble packed into one list of numbers, and short expressions that traverse all its trees.

The text grows by some 15 characters a node, and an engine plans it at once, where the CASEs of a forest
would take minutes. Only DuckDB and Spark run it. packed_ensemble.sql says how nodes are encoded.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqltree.model import Model, Node, TreeData
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.keys import FIRST, MISSING, key_spec, keys_by_level
from sqltree.score.compile.raw_score import raw_score, scored_classes
from sqltree.sql.render import render

_MAX_ZEROS = 12
"""A forest's probabilities are stored densely, unless that takes this many numbers for each that is not 0."""


class Table(NamedTuple):
    codes: list[int]
    words: list[int]
    slot_bits: int
    cut_bits: int
    highest: int
    roots: list[int]
    heights: list[int]


class PackedEnsemble:
    def __init__(self, model: Model, conditions: Conditions) -> None:
        self._model, self._dialect = model, conditions.dialect.name
        self._is_forest = model.ensemble is not None and model.ensemble.kind == "forest"
        self._keys = keys_by_level(model)
        self.specs = [key_spec(conditions, column, list(levels)) for column, levels in self._keys.items()]

    def trees(self, classes: Sequence[int | None]) -> Sequence[TreeData]:
        """Those that the scores of one class, or of all the `scored_classes`, add up."""
        scores = [raw_score(self._model, each) for each in classes[: 1 if self._is_forest else None]]
        return [tree for each in scores for tree in each.trees]

    def scores(self, classes: Sequence[int | None], leaves: str | None = None) -> str:
        """The list of the scores. Each tree's leaf is found once, unless the list of `leaves` is given."""
        scores, trees = [raw_score(self._model, each) for each in classes], self.trees(classes)
        values: dict[str, Any] = dict.fromkeys(("offsets", "spans", "classes"))
        if self._is_forest and len(classes) > 1:
            values |= _class_vectors([node for node, _ in _edges(trees)])
        else:
            values["figures"] = self.leaf_values(classes)
        if leaves is None:
            table = self.table(trees)
            leaves = render("score/compile/packed_leaves.sql", self._dialect, keys=self.specs, table=table)
        values |= {"starts": [each.intercept for each in scores], "divisor": scores[0].divisor}
        values |= {"leaves": leaves, "n_trees": len(trees)}
        return render("score/compile/packed_scores.sql", self._dialect, **values)

    def leaf_values(self, classes: Sequence[int | None]) -> list[float]:
        """One for each node, where no tree serves two of the `classes`."""
        value = raw_score(self._model, classes[0]).value
        return [(value(node) or 0) if node.is_leaf else 0 for node, _ in _edges(self.trees(classes))]

    def contributions(self, about: int | None, chosen: str | None = None) -> str:
        """A list with a figure for each of the tested features.

        They are for the class `about`, or for the one whose position the expression `chosen` gives.
        """
        classes = scored_classes(self._model) if chosen else [about]
        scores = [raw_score(self._model, each) for each in classes]
        values: dict[str, Any] = {
            "divisor": scores[0].divisor,
            "chosen": chosen,
            "classes": None,
            "spans": None,
        }
        trees, value = self.trees(classes), scores[0].value
        if self._is_forest and len(classes) > 1:
            pairs = ((node.probabilities, parent.probabilities) for node, parent in _edges(trees))
            values |= _sparse([tuple(map(float.__sub__, *pair)) for pair in pairs])
        else:
            values["figures"] = [value(node) - value(parent) or 0 for node, parent in _edges(trees)]
        values |= {
            "keys": self.specs,
            "table": self.table(trees),
            "n_groups": len(trees) // len(scores[0].trees),
        }
        return render("score/compile/packed_contributions.sql", self._dialect, **values)

    def table(self, trees: Sequence[TreeData]) -> Table:
        """The nodes are listed tree by tree, in the order of `_edges`."""
        slots = {column: at for at, column in enumerate(self._keys, 2)}
        by_feature = {
            at: (self._keys[c], slots[c]) for at, c in enumerate(self._model.features) if c in slots
        }
        highest = FIRST + 1 + max(map(len, self._keys.values()), default=0)
        # The bits start with a run of 0 and a run of 1, and a threshold's offset puts its cut between them.
        offsets: dict[str, int] = {}
        n_bits = 2 * highest
        nodes: list[tuple[int, int, int | None, int]] = []
        """Each node's first child, its cut, its subset's offset, and its slot."""
        roots = []
        for tree in trees:
            roots.append(first := len(nodes) + 1)
            for node in tree.nodes:
                if node.feature is None:
                    nodes.append((first + node.id, highest - 1, None, 1))
                    continue
                (keys, slot), right = by_feature[node.feature], tree.nodes[node.children[1]]
                if node.split == "subset":
                    bits = _going_right(keys, tree.nodes[node.children[0]], right)
                    if offsets.setdefault(bits, n_bits) == n_bits:
                        n_bits += len(bits)
                    nodes.append((first + node.children[0], 0, offsets[bits], slot))
                else:
                    cut = highest - 1 if node.threshold is None else keys[node.threshold]
                    nodes.append(
                        (first + node.children[0], cut, None, slot + len(slots) * right.takes_missing)
                    )
        slot_bits, cut_bits = (2 * len(slots) + 1).bit_length(), (n_bits if offsets else highest).bit_length()
        top = highest - 1 if offsets else 2**cut_bits - 1
        codes = [
            (child << cut_bits | (offset or top - cut)) << slot_bits | slot
            for child, cut, offset, slot in nodes
        ]
        bits = "".join(["0" * highest, "1" * highest, *offsets]) if offsets else ""
        words = [int(bits[at : at + 32][::-1], 2) for at in range(0, len(bits), 32)]
        heights = [max(1, tree.depth) for tree in trees]
        return Table(codes, words, slot_bits, cut_bits, highest, [codes[at - 1] for at in roots], heights)


def _class_vectors(nodes: Sequence[Node]) -> dict[str, Any]:
    """The leaves' probabilities, as packed_scores.sql takes them. Equal vectors are held once."""
    vectors = [node.probabilities if node.is_leaf else () for node in nodes]
    distinct = {vector: at for at, vector in enumerate(dict.fromkeys(filter(None, vectors)))}
    figures = [figure or 0 for vector in distinct for figure in vector]
    if len(figures) > max(10_000, _MAX_ZEROS * (len(figures) - figures.count(0))):
        return _sparse(vectors)
    return {"figures": figures, "offsets": [distinct[each] * len(each) if each else 0 for each in vectors]}


def _sparse(vectors: Sequence[tuple[float, ...]]) -> dict[str, Any]:
    """Compressed sparse rows. A span holds where its items start, and in the low bits how many follow."""
    span_bits = max(map(len, vectors)).bit_length()
    spans: dict[tuple[float, ...], int] = {(): 0}
    classes: list[int] = []
    figures: list[float] = []
    for vector in vectors:
        if vector not in spans:
            kept = [at for at, number in enumerate(vector) if number] or [0]
            spans[vector] = (len(classes) + 1) << span_bits | len(kept) - 1
            classes += kept
            figures += [vector[at] for at in kept]
    return {
        "spans": [spans[each] for each in vectors],
        "classes": classes,
        "figures": figures,
        "span_bits": span_bits,
    }


def _going_right(keys: dict[Any, int], left: Node, right: Node) -> str:
    """For each key, 1 if it takes the second child, and else 0."""
    named, usual, other = (left, "1", "0") if right.takes_unseen else (right, "0", "1")
    bits = [usual] * (FIRST + len(keys))
    for category in named.categories:
        bits[keys[category]] = other
    bits[MISSING] = str(int(right.takes_missing))
    return "".join(bits)


def _edges(trees: Sequence[TreeData]) -> Iterator[tuple[Node, Node]]:
    """Each node with its parent, and a root with itself."""
    for tree in trees:
        yield from ((node, tree.nodes[node.parent or 0]) for node in tree.nodes)
