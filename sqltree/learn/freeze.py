"""Turns a grown tree into the immutable one that a model holds."""

from collections.abc import Iterator, Sequence

from sqltree.learn.encoding import Encoding
from sqltree.learn.options import Options
from sqltree.learn.prune.log import Cut
from sqltree.learn.sprout import Fork, Split, Sprout
from sqltree.learn.tally import Target
from sqltree.model import Candidate, Node, PruningStep, Threshold, TreeData


class Freezer:
    def __init__(self, encoding: Encoding, target: Target, options: Options) -> None:
        self._encoding, self._target, self._options = encoding, target, options

    def tree(self, root: Sprout, group: str | None, cuts: Sequence[Cut]) -> TreeData:
        ids = {node: number for number, node in enumerate(root.walk())}
        leaves = root.count_leaves() + sum(cut.leaves_removed for cut in cuts if cut.applied)
        steps = []
        for method, action, node, split, removed, *figures in cuts:
            place = (ids.get(node), node.depth, split.feature)
            steps.append(PruningStep(method, action, *place, leaves, leaves - removed, *figures))  # type: ignore[arg-type]
            leaves -= removed
        raised = {cut.node for cut in cuts if cut.action == "raise"}
        for node in ids:
            if node in raised:
                raised.update(node.children)
        return TreeData(tuple(self._node(node, ids, node in raised) for node in ids), group, tuple(steps))

    def _node(self, node: Sprout, ids: dict[Sprout, int], is_raised: bool) -> Node:
        """A raised split has more rows than it was chosen on, and they may lie between its neighbours."""
        tally, predictor, fork, origin = node.tally, node.predictor, node.fork, node.origin
        labels = range(self._target.n_classes)
        is_categorical = origin is not None and origin.split.feature not in self._encoding.keys
        return Node(
            id=ids[node],
            parent=ids[origin.parent] if origin else None,
            depth=node.depth,
            weight=tally.weight,
            rows=tally.rows,
            impurity=tally.impurity(self._target),
            class_weights=tuple(tally.classes.get(label, 0.0) for label in labels),
            probabilities=tuple(predictor.classes.get(label, 0.0) / predictor.weight for label in labels),
            label=predictor.label if labels else None,
            value=None if labels else predictor.mean,
            children=tuple(ids[child] for child in node.children),
            feature=fork.split.feature if fork else None,
            split=fork.split.kind if fork else None,
            threshold=fork.split.threshold if fork else None,
            neighbours=self._neighbours(fork.split) if fork and not is_raised else None,
            n_missing=fork.n_missing if fork else 0,
            candidates=tuple(self._candidates(fork.split)) if fork else (),
            categories=self._categories(node, origin, ids) if origin and is_categorical else (),
            share=node.share,
            takes_missing=origin is not None and origin.children[origin.takes_missing] is node,
            takes_unseen=is_categorical and _takes_unseen(node),
        )

    def _neighbours(self, split: Split) -> tuple[Threshold, Threshold] | None:
        key, low, high = self._encoding.keys.get(split.feature), split.chosen.low, split.chosen.high
        if not key or low is None or high is None or key.is_infinite_time(low) or key.is_infinite_time(high):
            return None
        return key.threshold(low), key.threshold(high)

    def _categories(self, node: Sprout, origin: Fork, ids: dict[Sprout, int]) -> tuple[str, ...]:
        split = origin.split
        names = self._encoding.dictionaries[split.feature].names
        if split.kind == "multiway":
            branch = ids[node] - ids[origin.children[0]]
            return tuple(names[code] for code in node.seed.categories[split.feature][branch : branch + 1])
        return tuple(names[code] for code in sorted(node.codes)) if split.kind == "subset" else ()

    def _candidates(self, split: Split) -> Iterator[Candidate]:
        """A large tree has millions, so this makes few calls. Rounding can leave a figure just below 0."""
        keys, by_ratio = self._encoding.keys, self._options.criterion == "gain_ratio"
        for feature, fall, gain, info, ratio, gini, known_share, _, _, low, high, exact in split.candidates:
            if feature == split.chosen.feature:
                threshold = split.threshold
            elif low is None or high is None or feature not in keys:
                threshold = None
            else:
                threshold = keys[feature].midpoint(low, high)
            score = ratio if by_ratio else fall
            yield Candidate(
                feature,
                threshold,
                0.0 if gain and gain < 0 else gain,
                0.0 if info and info < 0 else info,
                0.0 if ratio and ratio < 0 else ratio,
                0.0 if gini and gini < 0 else gini,
                score if score and score > 0 else 0.0,
                known_share if known_share < 1 else 1.0,
                exact,
            )


def _takes_unseen(node: Sprout) -> bool:
    origin = node.origin
    return (
        origin is not None
        and origin.takes_unseen is not None
        and origin.children[origin.takes_unseen] is node
    )
