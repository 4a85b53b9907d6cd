"""Which nodes a row passes between when one of its values rises, and all others stay as they are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from sqltree.model.columns import Threshold
from sqltree.model.tree import Model, Node, TreeData

_MISSING, _UNSEEN, _ANY = 1, 2, -1
_FIRST_BIT = 2

_Region = dict[int, int]
"""For some features, a set of values as bits: missing, an unseen category, and each category or each range
between the tree's thresholds, from the lowest."""

_Branch = tuple[int, int, bool]
"""The values that take a branch, the node that they come to, and whether they stop there."""


class MonotonicPairs:
    def __init__(self, model: Model, tree: TreeData) -> None:
        self._nodes, self._is_fractional = tree.nodes, model.is_fractional
        named: dict[int, set[Threshold | str]] = defaultdict(set)
        splits = [(node.feature, node) for node in tree.nodes if node.feature is not None]
        for feature, node in splits:
            named[feature].update([] if node.threshold is None else [node.threshold])
            named[feature].update(name for child in node.children for name in tree.nodes[child].categories)
        self._bits = {
            f: {
                value: 1 << place
                for place, value in enumerate(
                    model.features[f].categories if model.features[f].is_ordinal else sorted(values),
                    _FIRST_BIT,
                )
            }
            for f, values in named.items()
        }
        self._tests = {node.id: (f, self._branches(node, f)) for f, node in splits}

    def pairs(self, signs: Mapping[int, int]) -> Iterator[tuple[int, int]]:
        """Two nodes where rows stop, of which the first may not predict more than the second."""
        waiting: list[tuple[int, _Region]] = [(0, {})] if self._tests else []
        while waiting:
            at, region = waiting.pop()
            feature, branches = self._tests[at]
            values = region.get(feature, _ANY)
            waiting += [
                (to, region | {feature: values & taken}) for taken, to, stops in branches if not stops
            ]
            if feature in signs and self._nodes[at].split != "is_missing":
                for below, above in self._across(feature, branches, region):
                    yield (below, above) if signs[feature] > 0 else (above, below)

    def _across(self, feature: int, branches: list[_Branch], region: _Region) -> Iterator[tuple[int, int]]:
        """Only the values on either side of the cut matter, since a longer step is made of such ones."""
        last = 1 << (branches[0][0].bit_length() - 1)
        for below, narrowed in self._stops(branches[0], region | {feature: last}):
            for above, _ in self._stops(branches[1], narrowed | {feature: last << 1}):
                yield below, above

    def _stops(self, start: _Branch, region: _Region) -> Iterator[tuple[int, _Region]]:
        """Where the rows of a region stop once they have taken a branch, and which of them do."""
        waiting = [(start[1], start[2], region)]
        while waiting:
            at, stops, region = waiting.pop()
            if stops:
                yield at, region
                continue
            feature, branches = self._tests[at]
            for taken, to, stops in branches:
                if values := region.get(feature, _ANY) & taken:
                    waiting.append((to, stops, region | {feature: values}))

    def _branches(self, node: Node, feature: int) -> list[_Branch]:
        bits, children = self._bits[feature], [self._nodes[child] for child in node.children]
        taken = [sum(bits[name] for name in child.categories) for child in children]
        if node.threshold is not None:
            taken[0] = 2 * bits[node.threshold] - (1 << _FIRST_BIT)
            taken[1] = ~(taken[0] | _MISSING | _UNSEEN)
        elif node.split == "is_missing":
            taken[0] = ~_MISSING
        others = ~(sum(taken) | _MISSING)
        branches = []
        for values, child in zip(taken, children, strict=True):
            if child.takes_missing or self._is_fractional:
                values |= _MISSING
            if child.takes_unseen:
                values |= others
            branches.append((values, child.id, child.is_leaf))
        if node.split == "multiway":
            branches.append((others, node.id, True))
        return branches
