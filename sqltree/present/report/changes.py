"""What differs between training and the given data. The verdict is `drift`'s, and none is reached here."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import pandas as pd

from sqltree.model import Model
from sqltree.model.rules import category_text, listing, plain
from sqltree.present import words
from sqltree.present.report import segment_drift
from sqltree.present.report.given import Given
from sqltree.present.report.tables import Row, Table, percent
from sqltree.present.report.views import View, fallback_name

_DESCRIBED, _NAMED = 2, 5
"""At the top, so many features that moved get a sentence, and so many more are named."""


class Flag(NamedTuple):
    state: Literal["moved", "steady", "unchecked"]
    text: str


class Drift(NamedTuple):
    findings: list[str]
    """Those that the table of features does not have."""
    features: Table | None
    """Those that moved or were not checked."""
    steady: Table | None
    segments: Table


class Changes(NamedTuple):
    flags: list[Flag]
    findings: list[str]
    unchecked: list[str]
    drift: Drift | None = None


def changes(model: Model, view: View, given: Given) -> Changes:
    if given.drift is None:
        return Changes([Flag("unchecked", "Not checked")], [], [given.why_no_drift])
    found = given.drift.attrs
    records = sorted(found["features"], key=_worst_first)
    moved = [each for each in records if each["moved"] and each["kind"] == "feature"]
    outcome = [found["outcome"]["change"]] if found["outcome"] else []
    described = {*outcome, *(each["change"] for each in records)}
    in_segments = [reason for reason in found["reasons"] if reason not in described]
    groups = _new_groups(model, given.drift)

    findings = [each["change"] for each in moved[:_DESCRIBED]]
    if rest := [plain(each["feature"]) for each in moved[_DESCRIBED:]]:
        findings.append(f"Also moved: {listing(rest[:_NAMED], len(rest))}.")
    if not moved:
        findings = [reason for reason in found["reasons"] if reason not in outcome][:_DESCRIBED]
    if found["verdict"] == "steady":
        findings = ["Nothing that was checked has moved enough to matter."]
    segments = (
        segment_drift.bands(model, given.drift) if model.ensemble else segment_drift.leaves(view, given)
    )
    steady = [each for each in records if each["moved"] is False]
    others = [each for each in records if each["moved"] is not False]
    drift = Drift([*outcome, *in_segments], _features(others), _features(steady), segments)
    return Changes(
        _flags(found, bool(in_segments)), [*findings, *groups, *outcome], found["unchecked"], drift
    )


def _worst_first(record: Mapping[str, Any]) -> tuple[bool, bool, float]:
    is_checked = record["moved"] is not None
    return not record["moved"], not is_checked, record["chance"] - record["psi"] if is_checked else 0.0


def _flags(found: Mapping[Any, Any], have_segments_moved: bool) -> list[Flag]:
    """Green is only for what was checked, and only where the verdict as a whole is steady."""
    features = [each["moved"] for each in found["features"] if each["kind"] == "feature"]
    n_moved, n_checked = features.count(True), len(features) - features.count(None)
    flags = []
    if n_moved:
        flags.append(Flag("moved", f"{words.counted(n_moved, 'feature')} moved"))
    if any(each["moved"] for each in found["features"] if each["kind"] == "score"):
        flags.append(Flag("moved", "Score moved"))
    if have_segments_moved and not flags:
        flags.append(Flag("moved", "Segments moved"))
    if found["outcome"] and found["outcome"]["moved"]:
        flags.append(
            Flag("moved", "Outcome moved" + (" with the mix" if found["outcome"]["only_mix"] else ""))
        )
    if found["verdict"] == "steady":
        if n_checked:
            some = f"{n_checked:,} of {len(features):,} features"
            flags.append(Flag("steady", f"{'Features' if n_checked == len(features) else some} steady"))
        if found["outcome"]:
            flags.append(Flag("steady", "Outcome steady"))
    if not n_checked:
        flags.append(Flag("unchecked", "Features not checked"))
    if not found["outcome"]:
        flags.append(Flag("unchecked", "Outcome not checked"))
    return flags


def _features(records: list[dict[str, Any]]) -> Table | None:
    if not records:
        return None
    rows = []
    for each in records:
        name = plain(each["feature"]) if each["kind"] == "feature" else "The model's score"
        if each["moved"] is None:
            rows.append(Row(name, ["not checked", "–", "–", "–", "–", each["change"]]))
            continue
        missing = f"{percent(each['train_missing_share'])} → {percent(each['missing_share'])}"
        figures = [f"{each['psi']:.3f}", f"{each['chance']:.3f}", missing, percent(each["unseen_share"])]
        rows.append(Row(name, ["moved" if each["moved"] else "steady", *figures, each["change"] or ""]))
    headings = ["Feature", "Verdict", "Index", "By chance", "Missing", "Never seen", "How it has changed"]
    if not any(each["change"] for each in records):
        headings, rows = headings[:-1], [row._replace(cells=row.cells[:-1]) for row in rows]
    return Table(headings, rows, len(rows), ["", "", "", "", "", "prose"])


def _new_groups(model: Model, frame: pd.DataFrame) -> list[str]:
    named = frame.attrs.get("unseen_groups")
    if model.by is None or not named:
        return []
    n_groups, n_rows = (int(frame[name].max()) for name in ("n_unseen_groups", "n_unseen_rows"))
    groups = [
        f"{category_text(model.by, group)} ({words.counted(rows, 'row')})" for group, rows in named.items()
    ]
    return [
        f"New in {plain(model.by.name)}: {listing(groups[:_NAMED], n_groups)}. "
        f"The tree for {fallback_name(model)} scores {'them' if n_groups > 1 else 'it'}, "
        f"{percent(n_rows / frame['n_rows'].max())} of the rows."
    ]
