"""Whether the outcome has moved, and whether a change in the mix of rows is enough to explain that."""

import math
from typing import Any

import numpy as np

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.model.distributions import Bin, Distribution
from sqltree.model.exposure import as_rates, outcome_name
from sqltree.model.notation import is_number_text
from sqltree.model.rules import plain
from sqltree.model.smoothing import observed_mean
from sqltree.score.evaluate import binning
from sqltree.score.evaluate.batches import Batch
from sqltree.score.evaluate.drift_words import against, distinct_texts
from sqltree.score.evaluate.feature_drift import Counted, aligned, distribution_of
from sqltree.score.evaluate.shift_tests import Sample, has_moved
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.reading import target_column


def outcome_drift(
    engine: Engine, model: Model, batch: Batch, counted: Counted, tolerance: float
) -> dict[str, Any] | None:
    """None without the target. Each class is tested. The figures are the rate of the positive class, or of
    the one that moved most, which `label` names; or the target's mean.

    `expected` is what training's outcome would have been with this batch's mix of scores. `only_mix` says
    whether that accounts for a move. Both are None where the score does not tell.
    """
    reference, target = (
        distribution_of(model, "outcome") or _of_root(model),
        batch.typed.get(model.target.name),
    )
    if reference is None or target is None:
        return None
    counts = _count(engine, model, batch, reference, target)
    cells = list(counts.values())
    if not sum(each.w for each in cells):
        return None
    size = counted.size(cells, reference)
    if model.classes:
        label, before, after, moved = _of_classes(
            model, reference, counts, size, counted.is_weighted, tolerance
        )
    else:
        mean, std = binning.moments(cells[0].outcomes, cells[0].outcome_squares, cells[0].w, model)
        if not math.isfinite(mean):
            raise SqlTreeError(f"The target {model.target.name!r} is infinite in some rows. Remove them.")
        label, before = None, Sample(reference.mean or 0.0, reference.effective_rows, reference.std)
        after = Sample(mean, size, std)
        moved = has_moved(before, after, tolerance)
    expected = _expected(model, counted, label, before.mean)
    if not model.classes:
        name = f"{'rate' if model.exposure else 'mean'} of {outcome_name(model)}"
    elif label is None:
        name = "rate of new classes"
    else:
        name = f"rate of {'class ' if is_number_text(label) else ''}{plain(label)}"
    change, only_mix = f"The {name} is {against(model, after.mean, before.mean)}.", None
    if moved and expected is not None:
        std = (
            math.sqrt(max(0.0, expected * (1 - expected)))
            if model.classes
            else max(before.std or 0, after.std or 0)
        )
        step, rest = abs(after.mean - before.mean), abs(after.mean - expected)
        only_mix = rest <= min(step / 2, max(step / 4, 2 * std * math.sqrt(1 / size + 1 / before.size)))
        change += (
            " The mix of rows explains that: rows with the same score have the same outcome as before."
            if only_mix
            else f" The mix of rows alone would give {distinct_texts(model, expected, after.mean)[0]}."
        )
    figures = {
        "train": before.mean,
        "now": after.mean,
        "expected": expected,
        "moved": moved,
        "only_mix": only_mix,
    }
    return {"label": label, **figures, "change": change}


def _of_root(model: Model) -> Distribution | None:
    """A tree of an earlier format has the outcome at its root."""
    tree, root = model.trees[0], model.trees[0].nodes[0]
    if model.ensemble or not root.weight:
        return None
    n_rows, weights = root.rows or root.weight, model.real_weights(tree, root)
    if not model.classes:
        whole = (Bin("range", 1.0, 1.0),)
        return Distribution(
            "outcome", None, whole, n_rows, n_rows, mean=observed_mean(model, tree, root), std=root.std
        )
    shares = zip(model.classes, (each / sum(weights) for each in weights), strict=True)
    return Distribution(
        "outcome", None, tuple(Bin("category", p, p, category=c) for c, p in shares), n_rows, n_rows
    )


def _count(
    engine: Engine, model: Model, batch: Batch, reference: Distribution, target: str
) -> binning.Counts:
    weight, value = batch.row_weight, binning.feature_value(engine, target_column(model), target)
    carry = {
        "segment": binning.NO_SEGMENT,
        "n": "1",
        "w": weight,
        "q": f"{weight} * {weight}",
        "actual": value,
    }
    rows = scorer_for(engine, as_rates(model), batch.relation, batch.typed).query(carry, route=False)
    position = binning.bin_position(engine, reference, "actual", not model.classes)
    sums = {} if model.classes else binning.outcome_sums(model)
    (counts,) = binning.bin_counts(engine, rows, [position], sums)[None]
    return {at: cell for at, cell in counts.items() if at != binning.MISSING}


def _of_classes(
    model: Model,
    reference: Distribution,
    counts: binning.Counts,
    size: float,
    is_weighted: bool,
    tolerance: float,
) -> tuple[str | None, Sample, Sample, bool]:
    """The class to tell of, its rate before and now, and whether any class has moved."""
    references, shares = aligned(reference, counts, is_weighted)
    before = min(references, key=lambda each: float(np.abs(each - shares).sum()))
    labels = [*(each.category for each in reference.bins), None]
    pairs = [
        (Sample(float(before[at]), reference.effective_rows), Sample(float(shares[at]), size))
        for at in range(len(labels))
    ]
    n_tests = 1 if len(model.classes) == 2 else len(labels)
    moved = [at for at, pair in enumerate(pairs) if has_moved(*pair, tolerance, n_tests)]
    positive = None if model.positive is None else model.classes[model.positive]
    if positive in labels[:-1] and (labels.index(positive) in moved or not moved):
        chosen = labels.index(positive)
    else:
        chosen = max(moved or range(len(labels)), key=lambda at: abs(shares[at] - before[at]))
    return labels[chosen], *pairs[chosen], bool(moved)


def _expected(model: Model, counted: Counted, label: str | None, before: float) -> float | None:
    """Direct standardisation over the bins of the score, among the rows that have a target."""
    reference = distribution_of(model, "score")
    if reference is None or reference.mean is None or reference.name != label:
        return None
    if any(each.outcome is None for each in reference.bins):
        return None
    outcomes = np.array([each.outcome for each in reference.bins]) - before
    then = np.array([each.share for each in reference.bins])
    now = np.array([counted.score[at].known if at in counted.score else 0.0 for at in range(len(then))])
    return before + float((now / now.sum() - then) @ outcomes) if now.sum() else None
