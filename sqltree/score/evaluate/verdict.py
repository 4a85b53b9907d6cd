"""The one verdict on a batch, over its features, its score, the model's segments and the outcome."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.model.distributions import Bin, Distribution
from sqltree.model.rules import listing, plain
from sqltree.score.evaluate import binning
from sqltree.score.evaluate.batches import Batch, open_batch
from sqltree.score.evaluate.drift_words import against, percent
from sqltree.score.evaluate.feature_drift import (
    LACKS_DISTRIBUTIONS,
    Counted,
    check_tolerance,
    count_batch,
    distribution_of,
    drift_records,
    n_index_tests,
)
from sqltree.score.evaluate.labelled import Weight
from sqltree.score.evaluate.node_drift import FEWEST_ROWS, node_drift, psi_term
from sqltree.score.evaluate.outcome_drift import outcome_drift
from sqltree.score.evaluate.shift_tests import TOLERANCE, Sample, has_moved, shift

_NAMED = 3


def drift(
    engine: Engine, model: Model, data: Data, tolerance: float = TOLERANCE, weight: Weight = None
) -> pd.DataFrame:
    """A row for each node of a tree, or each band of an ensemble's score. `attrs` are JSON values:

    - `verdict`: "moved"; "steady"; or "unchecked", where nothing moved but no feature could be checked.
    - `reasons`: a sentence for each thing that moved, the worst first.
    - `unchecked`: a sentence for each thing that was not checked.
    - `features`: the rows of `feature_drift`.
    - `outcome`: None without the target, and else as `outcome_drift` gives it.
    - `psi`: the stability index over the segments.
    """
    check_tolerance(tolerance)
    if model.ensemble and not model.distributions:
        raise SqlTreeError(LACKS_DISTRIBUTIONS)
    batch, _ = open_batch(engine, model, data, weight)
    (counted,) = count_batch(engine, model, batch, binning.NO_SEGMENT).values()
    features = drift_records(model, counted, tolerance) if model.distributions else []
    outcome = outcome_drift(engine, model, batch, counted, tolerance)
    if model.ensemble:
        frame = _bands(model, counted, tolerance)
        frame.attrs["psi"], segments = features[-1]["psi"], []
    else:
        frame = node_drift(engine, model, batch, counted.clustering, tolerance)
        segments = _leaf_shift(model, frame, batch, counted, tolerance)
        if outcome:
            frame.loc[(frame["tree_id"] == 0) & (frame["node_id"] == 0), "outcome_moved"] = outcome["moved"]

    worst_first = sorted(
        (each for each in features if each["moved"]), key=lambda each: each["chance"] - each["psi"]
    )
    reasons = [*(each["change"] for each in worst_first), *segments]
    reasons += [outcome["change"]] if outcome and outcome["moved"] else _segment_outcomes(model, frame)
    unchecked = _unchecked(model, features, outcome is not None)
    verdict = "steady"
    if all(each["moved"] is None for each in features):
        verdict = "unchecked"
    if batch.n_rows < FEWEST_ROWS:
        verdict = "unchecked"
        unchecked.append(f"Fewer than {FEWEST_ROWS} rows cannot show that nothing has changed.")
    if reasons:
        verdict = "moved"
    frame.attrs |= {
        "verdict": verdict,
        "reasons": reasons,
        "unchecked": unchecked,
        "features": features,
        "outcome": outcome,
    }
    return frame


def _unchecked(model: Model, features: Sequence[dict[str, Any]], has_outcome: bool) -> list[str]:
    notes = [] if features else [f"The features and the score were not checked. {LACKS_DISTRIBUTIONS}"]
    lacking = [plain(each["feature"]) for each in features[:-1] if each["moved"] is None]
    if lacking:
        names = listing(lacking[:10], len(lacking))
        notes.append(f"Not checked, since the data or the model's distributions lack them: {names}.")
    if features and features[-1]["moved"] is None:
        notes.append("The score was not checked, since its distribution is not that of these splits.")
    if not has_outcome:
        notes.append(f"The outcome was not checked, for want of {plain(model.target.name)}.")
    return notes


def _leaf_shift(
    model: Model, frame: pd.DataFrame, batch: Batch, counted: Counted, tolerance: float
) -> list[str]:
    """Small leaves are pooled with their neighbours, and the rows that reach no leaf are one more segment."""
    leaves = frame[frame["is_leaf"]].sort_values(["tree_id", "node_id"])
    leaves = leaves[leaves["tree_id"] > 0] if len(model.trees) > 1 else leaves
    nodes = [
        model.trees[tree].nodes[node] for tree, node in zip(leaves["tree_id"], leaves["node_id"], strict=True)
    ]
    root, columns = model.trees[0].nodes[0], [leaves["train_share"].to_numpy()]
    if model.options.get("weight") and batch.weight is None and root.rows:
        columns.append(
            np.array([node.rows or 0 for node in nodes]) / max(root.rows, sum(n.rows or 0 for n in nodes))
        )
    *references, shares = (
        np.append(each, max(0.0, round(1 - each.sum(), 9))) for each in (*columns, leaves["share"].to_numpy())
    )
    reference = distribution_of(model, "score")
    n_before = reference.effective_rows if reference else root.rows or root.weight
    found = shift(references, shares, n_before, frame.attrs.pop("effective_rows"), n_apart=1)
    if not found.is_beyond(tolerance, n_index_tests(model)):
        return []
    worst = leaves.iloc[int(leaves["psi"].argmax())]
    both = f"{percent(worst['share'])}, against {percent(worst['train_share'])} in training"
    return [f"Rows fall into the segments in other shares. That of {worst['rule']} is {both}."]


def _segment_outcomes(model: Model, frame: pd.DataFrame) -> list[str]:
    """Where the outcome as a whole has moved, its parts need no mention."""
    moved = frame[frame["outcome_moved"].fillna(False)]
    key = "positive_rate" if "positive_rate" in frame else "outcome"
    sizes = (moved[key] - moved[f"train_{key}"]).abs() * np.sqrt(moved["n_rows"])
    return [
        f"Where {each['rule']}, the outcome is {against(model, each[key], each[f'train_{key}'])}."
        for each in moved.loc[sizes.nlargest(_NAMED).index].to_dict("records")
    ]


def _bands(model: Model, counted: Counted, tolerance: float) -> pd.DataFrame:
    """An ensemble's segments are the bins of its score. Their outcomes are tested against held-out rows."""
    reference = distribution_of(model, "score")
    if reference is None:
        raise SqlTreeError(
            "The ensemble's splits were edited, so its scores cannot be compared. Use feature_drift."
        )
    total, records = sum(each.w for each in counted.score.values()), []
    n_rows = sum(each.n for each in counted.score.values())
    is_tested = reference.is_held_out and not _separates_better(model, reference, counted)
    for at, band in enumerate(reference.bins):
        cell = counted.score.get(at)
        share, now = (cell.w / total, _band_outcome(model, counted, cell)) if cell else (0.0, None)
        moved = None
        if now and band.outcome is not None and reference.is_held_out:
            # The folds' models are not the kept one, so their rows count half.
            size = band.share * reference.effective_rows / 2
            before = Sample(band.outcome, size, None if model.classes else band.outcome_std)
            is_enough = min(size, now.size) >= FEWEST_ROWS
            moved = is_tested and is_enough and has_moved(before, now, tolerance, len(reference.bins))
        records.append(
            {
                "rule": _band_rule(reference, at, band),
                "psi": psi_term(band.share, share, 0.5 / n_rows),
                "train_share": band.share,
                "share": share,
                "n_rows": round(cell.n) if cell else 0,
                "train_outcome": math.nan if band.outcome is None else band.outcome,
                "outcome": now.mean if now else math.nan,
                "outcome_moved": moved,
            }
        )
    frame = pd.DataFrame(records).astype({"outcome_moved": "boolean"})
    return frame.sort_values("psi", ascending=False, kind="stable", ignore_index=True)


def _separates_better(model: Model, reference: Distribution, counted: Counted) -> bool:
    """Than on held-out rows, as on rows that it learnt from: then the bands' outcomes differ for no fault.

    That is, the outcome rises more steeply over the bands; or the most probable class is more often right.
    """
    known = [
        (band, counted.score[at])
        for at, band in enumerate(reference.bins)
        if at in counted.score and counted.score[at].known and band.outcome is not None
    ]
    if not known:
        return False
    weights = np.array([cell.known for _, cell in known])
    before = np.array([band.outcome for band, _ in known]) - binning.centre_of(model)
    now = np.array([cell.outcomes for _, cell in known]) / weights
    direction = 1.0 if reference.mean is None else before - np.average(before, weights=weights)
    return bool(np.average((now - before) / binning.unit_of(model) * direction, weights=weights) > 0)


def _band_outcome(model: Model, counted: Counted, cell: SimpleNamespace) -> Sample | None:
    if not cell.known:
        return None
    mean, std = binning.moments(cell.outcomes, cell.outcome_squares, cell.known, model)
    return Sample(mean, counted.size([cell]) * cell.known / cell.w, None if model.classes else std)


def _band_rule(reference: Distribution, at: int, band: Bin) -> str:
    if band.kind != "range":
        return "the most probable class is " + ("another" if band.category is None else plain(band.category))
    low = f"{reference.cuts[at - 1]:.12g}" if at else None
    if band.upper is None:
        return f"score > {low}" if low else "all rows"
    return f"{low} < score <= {band.upper:.12g}" if low else f"score <= {band.upper:.12g}"
