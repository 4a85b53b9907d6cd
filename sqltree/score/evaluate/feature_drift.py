"""Each feature's distribution in a batch, and the score's, against those that the model stores."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model
from sqltree.model.distributions import Bin, Distribution
from sqltree.model.exposure import as_rates
from sqltree.model.rules import Constraint
from sqltree.score.compile.conditions import TypedConditions
from sqltree.score.evaluate import binning
from sqltree.score.evaluate.batches import Batch, open_batch
from sqltree.score.evaluate.drift_words import change_in_words
from sqltree.score.evaluate.labelled import Weight
from sqltree.score.evaluate.segments import Segments
from sqltree.score.evaluate.shift_tests import TOLERANCE, Array, Sample, has_moved, shift
from sqltree.score.explain.attribution import contributor_columns
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.scorer import Scorer

LACKS_DISTRIBUTIONS = (
    "The model lacks the distributions of its training data, as imported and older ones do. "
    "Give it those rows with `with_reference` (`sqltree reference`), or train it again."
)
_NARROWER = 0.75
_NEVER_SEEN = -3
"""The bin of a category that training never saw, as against one that was too rare for a bin of its own."""

_FIGURES = ("psi", "chance", "missing_share", "train_missing_share", "unseen_share", "train_unseen_share")


def feature_drift(
    engine: Engine,
    model: Model,
    data: Data,
    by: object = None,
    tolerance: float = TOLERANCE,
    weight: Weight = None,
) -> pd.DataFrame:
    check_tolerance(tolerance)
    if not model.distributions:
        raise SqlTreeError(LACKS_DISTRIBUTIONS)
    batch, scoring = open_batch(engine, model, data, weight, [] if by is None else [str(by)])
    segments = None if by is None else Segments(engine, model, data, scoring, by, by_month=True)
    counted = count_batch(engine, model, batch, segments.sql if segments else binning.NO_SEGMENT)
    records = {text: drift_records(model, each, tolerance) for text, each in counted.items()}
    frame = pd.DataFrame([record for each in records.values() for record in each])
    frame = frame.astype(dict.fromkeys(_FIGURES, float) | {"moved": "boolean"})
    return (
        segments.labelled(frame, [text for text, each in records.items() for _ in each])
        if segments
        else frame
    )


def check_tolerance(tolerance: object) -> None:
    if isinstance(tolerance, bool) or not (
        isinstance(tolerance, numbers.Real) and 0 <= float(tolerance) < math.inf
    ):
        raise SqlTreeError(
            f"tolerance must be a number of at least 0, such as {TOLERANCE}, not {tolerance!r}."
        )


class Counted(NamedTuple):
    """One segment of a batch."""

    features: dict[str | None, binning.Counts]
    score: binning.Counts
    """Empty where the model has no distribution of its score."""
    clustering: float
    is_weighted: bool

    def size(self, cells: Sequence[SimpleNamespace], reference: Distribution | None = None) -> float:
        """Its effective number of rows. Weights count as no more even than they were in training."""
        size = sum(each.w for each in cells) ** 2 / (sum(each.q for each in cells) or 1.0)
        if reference and self.is_weighted and any(each.share != each.row_share for each in reference.bins):
            size = min(size, sum(each.n for each in cells) * reference.effective_rows / reference.n_rows)
        return float(max(size / self.clustering, 1e-9))


def count_batch(engine: Engine, model: Model, batch: Batch, segment: str) -> dict[str | None, Counted]:
    """One pass for the features, and one for the score."""
    columns = {column.name: column for column in contributor_columns(model)}
    scorer = scorer_for(engine, as_rates(model), batch.relation, batch.typed)
    weight, target = batch.row_weight, batch.typed.get(model.target.name)
    carry = {"segment": segment, "n": "1", "w": weight, "q": f"{weight} * {weight}"}
    present = [each for each in model.distributions if each.subject == "feature" and each.name in batch.typed]
    values = {f"v{at}": (columns[each.name or ""], each) for at, each in enumerate(present)}
    typed = {
        name: binning.feature_value(engine, column, batch.typed[column.name])
        for name, (column, _) in values.items()
    }
    bins = [_feature_bin(scorer, name, *each) for name, each in values.items()]
    rows = scorer.query(carry | typed, route=False)
    features = binning.bin_counts(engine, rows, bins or ["0"], {})
    scores: dict[str | None, list[binning.Counts]] = {}
    if reference := distribution_of(model, "score"):
        score = binning.score_of(engine, model, reference.name)
        carry["actual"] = scorer.actual(f"({target})") if target else "CAST(NULL AS DOUBLE)"
        rows = scorer.query(carry, prediction=not model.classes, probabilities=bool(model.classes))
        position = binning.bin_position(engine, reference, score.value, score.is_number)
        scores = binning.bin_counts(engine, rows, [position], score.sums)
    sizes = binning.cluster_sizes(engine, batch.relation, batch.entity, segment)
    return {
        text: Counted(
            {each.name: counts for each, counts in zip(present, own, strict=False)},
            scores.get(text, [{}])[0],
            sizes.get(text, 1.0),
            batch.weight is not None,
        )
        for text, own in features.items()
    }


def distribution_of(model: Model, subject: str) -> Distribution | None:
    """The score's is of the splits as they were, so an edited tree has none."""
    is_edited = subject == "score" and any(tree.is_stale for tree in model.trees)
    return (
        None if is_edited else next((each for each in model.distributions if each.subject == subject), None)
    )


def _feature_bin(scorer: Scorer, name: str, column: Column, reference: Distribution) -> str:
    position = binning.bin_position(scorer.engine, reference, name, column.is_ordered)
    if not column.categories:
        return position
    is_new = TypedConditions(scorer.model, scorer.dialect, lambda _: name).passes(
        Constraint(column, excluded=column.categories)
    )
    return f"CASE WHEN {is_new} THEN {_NEVER_SEEN} ELSE {position} END"


def n_index_tests(model: Model) -> int:
    """The features, the score and the segments."""
    return len(contributor_columns(model)) + 2


def drift_records(model: Model, counted: Counted, tolerance: float) -> list[dict[str, Any]]:
    """One for each feature and one for the score. `moved` is None for what could not be checked."""
    references = {each.name: each for each in model.distributions if each.subject == "feature"}
    records = [
        _record(
            model, counted, column, references.get(column.name), counted.features.get(column.name), tolerance
        )
        for column in contributor_columns(model)
    ]
    return [
        *records,
        _record(model, counted, None, distribution_of(model, "score"), counted.score, tolerance),
    ]


def _record(
    model: Model,
    counted: Counted,
    column: Column | None,
    reference: Distribution | None,
    counts: binning.Counts | None,
    tolerance: float,
) -> dict[str, Any]:
    cells = list((counts or {}).values())
    record: dict[str, Any] = {
        "feature": column.name if column else "score",
        "kind": "feature" if column else "score",
    }
    record |= dict.fromkeys(_FIGURES) | {"n_rows": round(sum(each.n for each in cells)), "moved": None}
    if reference is None or not counts or not sum(each.w for each in cells):
        cause = "the model has no distribution of it" if reference is None else "the data lacks it"
        return record | {"change": f"Not checked: {cause}."}
    references, shares = aligned(_fitted_classes(model, reference), counts, counted.is_weighted)
    size = counted.size(cells, reference)
    found = shift(references, shares, reference.effective_rows, size, n_apart=2)
    moved, mean = found.is_beyond(tolerance, n_index_tests(model)), None
    if reference.mean is not None:
        total, squares, weight = (
            sum(vars(each)[name] for each in cells) for name in ("scores", "score_squares", "w")
        )
        mean, std = binning.moments(total, squares, weight, model)
        if model.ensemble:
            moved = moved and _has_score_moved(reference, Sample(mean, size, std), tolerance)
    unseen = _unseen_share(column, reference, counts)
    if (
        unseen and unseen > reference.unseen_share
    ):  # Among many rare categories, the index cannot see new ones.
        before, after = (np.array([1 - share, share]) for share in (reference.unseen_share, unseen))
        novelty = shift([before], after, reference.effective_rows, size, n_apart=1)
        moved = moved or novelty.is_beyond(tolerance, n_index_tests(model))
    figures = (found.psi, found.chance, shares[-1], found.reference[-1], unseen, reference.unseen_share)
    record |= {
        name: None if each is None else float(each) for name, each in zip(_FIGURES, figures, strict=True)
    }
    change = change_in_words(model, column, reference, found.reference, shares, unseen, mean)
    return record | {"moved": moved, "change": change if moved else None}


def _has_score_moved(reference: Distribution, now: Sample, tolerance: float) -> bool:
    """An ensemble's scores spread more widely on rows that it learnt from, about the same mean. So a wider
    spread alone is no drift, and a narrower one is only against held-out scores."""
    before = Sample(reference.mean or 0.0, reference.effective_rows, reference.std)
    is_narrower = reference.is_held_out and (now.std or 0.0) < _NARROWER * (before.std or 0.0)
    return is_narrower or has_moved(before, now, tolerance)


def _fitted_classes(model: Model, reference: Distribution) -> Distribution:
    """On rows that an ensemble learnt from, the most probable class tends to the actual one."""
    outcome = distribution_of(model, "outcome")
    if not (model.ensemble and outcome and reference.subject == "score" and reference.mean is None):
        return reference
    actual = {each.category: each.share for each in outcome.bins}
    bins = [
        each._replace(fitted_share=actual.pop(each.category, 0.0))
        for each in reference.bins
        if each.kind == "category"
    ]
    rest = next((each for each in reference.bins if each.kind == "other"), Bin("other", 0.0, 0.0))
    return replace(reference, bins=(*bins, rest._replace(fitted_share=sum(actual.values()))))


def aligned(reference: Distribution, counts: binning.Counts, is_weighted: bool) -> tuple[list[Array], Array]:
    """The shares that a batch may be compared with, and its own: for each range or category, then for all
    other categories, and last for missing values.

    Rows without training's weights may be like the population that those stood for, or like its rows.
    """
    count = sum(each.kind in ("range", "category") for each in reference.bins)
    places = [
        {"other": count, "missing": count + 1}.get(each.kind, at) for at, each in enumerate(reference.bins)
    ]
    columns = [[each.share for each in reference.bins]]
    if not is_weighted and any(each.share != each.row_share for each in reference.bins):
        columns.append([each.row_share for each in reference.bins])
    if reference.bins[0].fitted_share is not None:
        columns.append([each.fitted_share or 0.0 for each in reference.bins])
    own = [at if at >= 0 else count + (at == binning.MISSING) for at in counts]
    weights = np.bincount(own, [each.w for each in counts.values()], count + 2)
    return [np.bincount(places, each, count + 2).astype(float) for each in columns], weights / weights.sum()


def _unseen_share(column: Column | None, reference: Distribution, counts: binning.Counts) -> float | None:
    """None where the model does not keep all the categories, as of an untested column of many."""
    has_others = any(each.kind == "other" for each in reference.bins)
    if column is None or column.is_ordered:
        return 0.0
    if has_others and not column.categories:
        return None
    cell = counts.get(_NEVER_SEEN if column.categories else binning.UNSEEN)
    return float(cell.w / sum(each.w for each in counts.values())) if cell else 0.0
