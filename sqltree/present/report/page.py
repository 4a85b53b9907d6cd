"""Puts the sections together."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

import jinja2
import pandas as pd

from sqltree.model import Model
from sqltree.model.importance import importance
from sqltree.model.rules import listing, plain
from sqltree.present import words
from sqltree.present.report import chart, summary
from sqltree.present.report.changes import changes
from sqltree.present.report.curves import curves
from sqltree.present.report.explorer import WhereSql, explorer_data
from sqltree.present.report.given import Given, Results
from sqltree.present.report.leaves import leaves
from sqltree.present.report.results import results
from sqltree.present.report.views import View, views

REPORT_MARK = '<meta name="generator" content="sqltree">'
"""Near the top of every report."""

_STYLES = ("page.css", "explorer.css")
_SCRIPTS = ("elements.js", "panel.js", "tree.js", "search.js", "segments.js", "start.js")
_CRITERIA = {"gini": "Fall in Gini", "gain_ratio": "Gain ratio", "squared_error": "Fall in MSE"}
_UNIMPORTANT = 20


def to_html(
    model: Model,
    where_sql: WhereSql,
    *,
    title: str | None = None,
    evaluation: Results | None = None,
    gains: pd.DataFrame | None = None,
    drift: pd.DataFrame | None = None,
) -> str:
    """The page's policy lets only its own script run, and nothing load."""
    given, shown = Given(model, evaluation, gains, drift), views(model)
    changed = changes(model, shown[0], given)
    facts = changed.drift.facts if changed and changed.drift else {}
    segments = None if model.ensemble else leaves(shown[0], given)

    assets = jinja2.PackageLoader(__package__, "assets")
    pages = jinja2.Environment(
        loader=assets, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    pages.globals["plot"] = chart
    style, script = (
        "\n".join(assets.get_source(pages, name)[0] for name in names) for names in (_STYLES, _SCRIPTS)
    )
    return pages.get_template("page.html").render(
        title=words.title(model) if title is None else plain(title),
        mark=REPORT_MARK,
        subtitle=summary.subtitle(model),
        predicted=summary.predicted(model),
        quality=summary.quality(model, given),
        chief=None if model.ensemble else summary.chief(shown[0], given),
        changes=changed,
        segments=segments,
        results=results(model, given),
        flatters=evaluation is None or given.is_training,
        **_importance(model),
        curves=curves(model),
        members=[view.name for view in shown if view.name],
        members_note=_members_note(model, shown),
        criterion=_CRITERIA.get(model.options["criterion"], "Gain"),
        data={"trees": [explorer_data(view, where_sql, facts) for view in shown], "segments": segments},
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _importance(model: Model) -> dict[str, Any]:
    shares = sorted(zip(importance(model), model.features, strict=True), key=lambda pair: -pair[0])
    unimportant = [plain(column.name) for share, column in shares if not share]
    bars = [
        (plain(column.name), round(100 * share / shares[0][0], 1), words.percent(share))
        for share, column in shares
        if share
    ]
    return {"importance": bars, "unimportant": listing(unimportant[:_UNIMPORTANT], len(unimportant))}


def _members_note(model: Model, shown: list[View]) -> str:
    if model.ensemble is None:
        return ""
    whole = "is their mean" if model.ensemble.kind == "forest" else "comes from their sum"
    note = f"No tree decides alone: the answer {whole}."
    if len(shown) < len(model.trees):
        note += f" The first {len(shown)} of {len(model.trees):,} are here."
    if any(item.hidden for view in shown for item in view.items):
        note += " A large one is cut to its heaviest part."
    return note
