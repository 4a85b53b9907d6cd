"""What differs between training and the given data: where its rows fall, its groups and its outcome."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from sqltree.model import TIE, Model
from sqltree.model.rules import category_text, listing, plain
from sqltree.present import words
from sqltree.present.report import training
from sqltree.present.report.given import Given
from sqltree.present.report.tables import Facts, Row, Table, capital, figure, percent
from sqltree.present.report.views import View, fallback_name

_LISTED = 15
_DEVIATIONS = 3
"""A difference within so many standard deviations is put down to chance."""
_TRIFLE, _MODERATE, _LARGE = 0.01, 0.1, 0.25
"""How far the stability index lies above chance."""
_FEWEST_ROWS = 10


class Flag(NamedTuple):
    level: str
    """One of none, small, moderate and large."""
    text: str


class Drift(NamedTuple):
    stability: str
    """The population stability index over the leaves."""
    chance: str
    """What that index would be, roughly, on a sample of this size where nothing had changed."""
    flag: Flag
    table: Table
    """The nodes that moved by enough to show."""
    facts: dict[int, Facts]
    """For the panel of each node, by its position in the outline."""


class Changes(NamedTuple):
    flags: list[Flag]
    findings: list[str]
    drift: Drift | None


def changes(model: Model, view: View, given: Given) -> Changes | None:
    if given.drift is None and given.evaluation is None:
        return None
    drift = None if given.drift is None else _drift(view, given.drift)
    flags, findings = [drift.flag] if drift else [], []
    if drift and drift.flag.level == "none":
        findings.append("Rows fall into the segments as they did in training, but for chance.")
    elif drift:
        findings.append("Rows fall into the segments in other shares than in training.")
    if given.drift is not None and (groups := _new_groups(model, given.drift)):
        flags.append(Flag("moderate", "New groups"))
        findings.append(groups)
    if outcome := _outcome(model, given):
        has_moved, sentence = outcome
        flags += [Flag("large", "Outcome moved")] * has_moved
        findings.append(sentence)
    if len(flags) > 1 and flags[0].level == "none":
        del flags[0]
    return Changes(flags or [Flag("none", "Outcome steady")] * bool(outcome), findings, drift)


def _new_groups(model: Model, frame: pd.DataFrame) -> str:
    named = frame.attrs.get("unseen_groups")
    if model.by is None or not named:
        return ""
    n_groups, n_rows = (int(frame[name].max()) for name in ("n_unseen_groups", "n_unseen_rows"))
    groups = [
        f"{category_text(model.by, group)} ({words.counted(rows, 'row')})" for group, rows in named.items()
    ]
    return (
        f"New in {plain(model.by.name)}: {listing(groups, n_groups)}. The tree for {fallback_name(model)} "
        f"scores {'them' if n_groups > 1 else 'it'}, {percent(n_rows / frame['n_rows'].max())} of the rows."
    )


def _outcome(model: Model, given: Given) -> tuple[bool, str] | None:
    """Whether the target has moved by more than chance, and a sentence that gives both figures."""
    if given.evaluation is None:
        return None
    shares = training.class_shares(model)
    if given.drift is not None:
        root = given.drift.query("tree_id == 0 and node_id == 0").iloc[0]
        about = model.trees[0].nodes[0].label if model.positive is None else model.positive
        key = "outcome" if model.positive is None else "positive_rate"
        before, after = root[f"train_{key}"], root[key]
        has_moved = bool(pd.notna(root["outcome_moved"]) and root["outcome_moved"])
    elif model.options.get("weight") or not training.n_rows(model):
        # An evaluation counts each row once, and training did not. An imported ensemble has no counts.
        return None
    else:
        found, per_class = given.evaluation.to_dict(), given.evaluation.per_class
        sizes = found["n_rows"], training.n_rows(model)
        if per_class is None:
            about, spread = None, found["baseline"]
            before, after = training.mean(model), found["baseline_prediction"]
        else:
            about = shares.index(max(shares)) if model.positive is None else model.positive
            before, after = shares[about], per_class["support"].iloc[about] / sizes[0]
            pooled = (after * sizes[0] + before * sizes[1]) / sum(sizes)
            spread = math.sqrt(pooled * abs(1 - pooled))
        is_far = abs(after - before) > _DEVIATIONS * spread * math.sqrt(1 / sizes[0] + 1 / sizes[1])
        has_moved = bool(is_far and not math.isclose(after, before) and min(sizes) >= _FEWEST_ROWS)
    if about is None:
        name, figures = "mean", [training.amount(model, each) for each in (after, before)]
    else:
        name = f"rate of {words.positive(model) if about == model.positive else plain(model.classes[about])}"
        figures = [percent(after), percent(before)]
    verdict = ": more than chance explains" if has_moved else ""
    return has_moved, f"The {name} is {figures[0]}, against {figures[1]} in training{verdict}."


def _drift(view: View, frame: pd.DataFrame) -> Drift:
    model = view.model
    positions = {(item.tree_id, item.node.id): at for at, item in enumerate(view.items)}
    measures = _measures(model, frame)
    headings = [heading for heading, _ in measures.values()]
    facts: dict[int, Facts] = {}
    rows: list[tuple[int, list[str]]] = []
    for record in frame.to_dict("records"):
        at = positions[record["tree_id"], record["node_id"]]
        if view.is_fallback(at):  # Its figures are those of all groups, which have their own rows here.
            continue
        pairs = [(show(record[f"train_{key}"]), show(record[key])) for key, (_, show) in measures.items()]
        cells = list(map(" → ".join, pairs))
        facts[at] = [(f"Drift in {name}", cell) for name, cell in zip(headings, cells, strict=True)]
        if record["psi"] >= 5e-5 or any(before != after for before, after in pairs):
            rows.append((at, [words.prediction(model, view.items[at].node), *cells, f"{record['psi']:.4f}"]))
    worst = [Row(view.terms(at), cells, at) for at, cells in rows[:_LISTED]]
    if len(model.trees) > 1 and (shares := _fallback_shares(frame)):
        at = positions[0, 0]
        facts[at] = [("Drift in share of rows", shares)]
        worst.insert(0, Row([fallback_name(model)], ["–", shares, *["–"] * len(measures)], at))
    total = len(worst) + len(rows[_LISTED:])
    table = Table(["Rule", "Prediction", *map(capital, headings), "Index"], worst, total)
    index, (chance, deviation) = frame.attrs["psi"], _chance(model, frame)
    return Drift(f"{index:.3f}", f"{chance:.3f}", _verdict(index - chance, deviation), table, facts)


def _measures(model: Model, frame: pd.DataFrame) -> dict[str, tuple[str, Callable[[Any], str]]]:
    """For each column of the frame that is shown, its heading and how a value is written."""

    def mean(value: float) -> str:
        return "–" if pd.isna(value) else words.mean(model, value)

    share: dict[str, tuple[str, Callable[[Any], str]]] = {"share": ("share of rows", percent)}
    if frame["outcome"].isna().all():
        return share
    if model.positive is None:
        return share | {"outcome": ("confidence", percent) if model.classes else ("mean", mean)}
    return share | {
        "positive_rate": (f"rate of {words.positive(model)}", percent),
        "positive_lift": ("lift", figure),
        "positive_share": (f"share of {words.positive(model)}", percent),
    }


def _fallback_shares(frame: pd.DataFrame) -> str:
    """The rows that no group's tree takes, in training and now; nothing if their share is as it was."""
    roots = frame.query("tree_id > 0 and node_id == 0")
    before, after = (max(1 - roots[name].sum(), 0.0) for name in ("train_share", "share"))
    return f"{percent(before)} → {percent(after)}" if abs(after - before) > TIE else ""


def _chance(model: Model, frame: pd.DataFrame) -> tuple[float, float]:
    """The index's mean and deviation by chance: a chi-square of (leaves - 1) degrees, times (1/n + 1/m).

    A leaf that expects fewer than three rows adds less. The square root is close to its Poisson mean there.
    With `by` the index is the higher of two, for the groups and for all rows, and so is this.
    """
    given, leaves = frame["n_rows"].max(), frame[frame["is_leaf"]]
    shares = leaves["train_share"]
    degrees = ((1 - shares) * (shares * given / 3).clip(upper=1) ** 0.5).groupby(leaves["tree_id"] > 0).sum()
    unit = 1 / given + 1 / training.n_rows(model)
    return float(degrees.max() * unit), math.sqrt(2 * degrees.max()) * unit


def _verdict(excess: float, deviation: float) -> Flag:
    if excess <= max(_TRIFLE, _DEVIATIONS * deviation):
        return Flag("none", "No shift")
    level = "small" if excess < _MODERATE else "moderate" if excess < _LARGE else "large"
    return Flag(level, f"{level.capitalize()} shift")
