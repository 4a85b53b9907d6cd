"""A brute-force learner in plain Python, which tries every split of every node.

Rows are (values, y, weight), with None for a missing value. Where several subsets of categories are equally
good the product may take any, so there the oracle follows it, having checked that it is one of the best.
"""

import itertools
import math
from collections import Counter

import pytest


def weight(rows):
    return sum(w for _, _, w in rows)


def impurity(rows, criterion):
    total = weight(rows)
    if criterion == "squared_error":
        mean = sum(w * y for _, y, w in rows) / total
        return sum(w * (y - mean) ** 2 for _, y, w in rows) / total
    counts = Counter()
    for _, y, w in rows:
        counts[y] += w
    return (
        1 - sum((c / total) ** 2 for c in counts.values())
        if criterion == "gini"
        else entropy(counts.values())
    )


def entropy(weights):
    return -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights)


def divisions(rows, f, is_ordered, options):
    """Each way to group the feature's values into branches, in the order in which ties are broken."""
    known = sorted({values[f] for values, _, _ in rows} - {None})
    lone = [None] if options["missing"] == "learn" and any(values[f] is None for values, _, _ in rows) else []
    if is_ordered:
        for cut in range(1, len(known)):
            yield [known[:cut], known[cut:] + lone]
            if lone:
                yield [known[:cut] + lone, known[cut:]]
        if lone and known:
            yield [known, lone]
    elif options["categorical_splits"] == "multiway":
        if len(known + lone) > 1:
            yield [[value] for value in known + lone]
    elif known:
        first, *rest = known + lone
        for size in range(len(rest)):
            for others in itertools.combinations(rest, size):
                yield [[first, *others], [value for value in rest if value not in others]]


def scored(rows, f, groups, options):
    """The division's decrease in impurity, its gain ratio, and the rows of its branches."""
    branches = [[row for row in rows if row[0][f] in group] for group in groups]
    divided = [row for branch in branches for row in branch]
    left = sum(weight(branch) * impurity(branch, options["criterion"]) for branch in branches)
    decrease = (weight(divided) * impurity(divided, options["criterion"]) - left) / weight(rows)
    ratio = decrease / (entropy([weight(branch) for branch in branches]) or 1)
    missing_rows = [row for row in rows if row[0][f] is None] if options["missing"] == "fractional" else []
    branches = [
        b + [(values, y, w * weight(b) / weight(divided)) for values, y, w in missing_rows] for b in branches
    ]
    return {"f": f, "groups": groups, "decrease": decrease, "ratio": ratio, "branches": branches}


def first_best(splits, figure, tie):
    return next(split for split in splits if split[figure] >= max(s[figure] for s in splits) - tie)


def best_splits(rows, ordered, options):
    """The chosen split, or None, and each feature's best."""
    tie = 1e-9 * impurity(rows, options["criterion"])
    candidates = []
    for f, is_ordered in enumerate(ordered):
        splits = [scored(rows, f, groups, options) for groups in divisions(rows, f, is_ordered, options)]
        least = options["min_samples_leaf"] * (1 - 1e-9)
        if splits := [split for split in splits if min(map(weight, split["branches"])) >= least]:
            candidates.append(first_best(splits, "decrease", tie))
    if not candidates:
        return None, []
    if options["criterion"] != "gain_ratio":
        return first_best(candidates, "decrease", tie), candidates
    average = sum(split["decrease"] for split in candidates) / len(candidates)
    return first_best(
        [split for split in candidates if split["decrease"] >= average - tie], "ratio", tie
    ), candidates


def assert_agrees(model, rows):
    """Checks an unpruned tree node by node, and returns the number of its splits."""
    options, nodes = model.options, model.trees[0].nodes
    ordered = [column.is_ordered for column in model.features]
    pending = [(nodes[0], rows)]
    for node, here in pending:
        assert node.weight == pytest.approx(weight(here))
        assert node.impurity == pytest.approx(impurity(here, options["criterion"]), abs=1e-9)
        if model.classes:
            counts = [sum(w for _, y, w in here if y == label) for label in model.classes]
            assert node.class_weights == pytest.approx(counts)
        else:
            assert node.value == pytest.approx(sum(w * y for _, y, w in here) / weight(here))
        stops = len({y for _, y, _ in here}) == 1 or node.depth == options["max_depth"]
        best, candidates = (None, []) if stops else best_splits(here, ordered, options)
        assert node.feature == (best and best["f"])
        if best is None:
            continue

        figure = "ratio" if options["criterion"] == "gain_ratio" else "decrease"
        expected = {split["f"]: split[figure] for split in candidates}
        for candidate in node.candidates:
            if candidate.exact:
                assert candidate.improvement == pytest.approx(expected[candidate.feature], abs=1e-9)
            else:
                assert candidate.feature != node.feature
                assert candidate.improvement <= expected[candidate.feature] + 1e-9

        children = [nodes[child] for child in node.children if nodes[child].weight]
        takes_none = options["missing"] == "learn" and node.n_missing
        if node.split == "subset":
            groups = [[*c.categories, *([None] if takes_none and c.takes_missing else [])] for c in children]
            followed = scored(here, node.feature, groups, options)
            assert followed["decrease"] == pytest.approx(best["decrease"], abs=1e-9)
            best = followed
        elif node.split == "threshold":
            below, above = ([value for value in group if value is not None] for group in best["groups"])
            assert float(node.threshold) == pytest.approx((max(below) + min(above)) / 2)
        if takes_none:
            assert [child.takes_missing for child in children] == [None in group for group in best["groups"]]
        pending += zip(children, best["branches"], strict=True)
    return sum(not node.is_leaf for node in nodes)
