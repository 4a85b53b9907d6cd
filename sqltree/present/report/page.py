"""Puts the sections together."""

from base64 import b64encode
from hashlib import sha256

import jinja2

from sqltree.model import Model
from sqltree.model.rules import plain
from sqltree.present import words
from sqltree.present.report import chart, summary
from sqltree.present.report.changes import changes
from sqltree.present.report.curves import curves
from sqltree.present.report.cutoff import cutoff
from sqltree.present.report.drivers import drivers
from sqltree.present.report.explorer import WhereSql, explorer_data
from sqltree.present.report.given import Given
from sqltree.present.report.groups import groups
from sqltree.present.report.leaves import leaves
from sqltree.present.report.results import results
from sqltree.present.report.top_segments import top_segments
from sqltree.present.report.views import View, views

REPORT_MARK = '<meta name="generator" content="sqltree">'
"""Near the top of every report."""

_STYLES = ("page.css", "explorer.css", "print.css")
_SCRIPTS = ("elements", "panel", "tree", "search", "segments", "cutoff", "print", "start")
_CRITERIA = {"gini": "Fall in Gini", "gain_ratio": "Gain ratio", "squared_error": "Fall in MSE"}


def to_html(
    model: Model, where_sql: WhereSql, given: Given | None = None, *, title: str | None = None
) -> str:
    """The page's policy lets only its own script run, and nothing load."""
    given, shown = given or Given(model), views(model)
    gains = cutoff(model, shown[0], given)
    segments = None if model.ensemble else leaves(shown[0], given)

    assets = jinja2.PackageLoader(__package__, "assets")
    pages = jinja2.Environment(
        loader=assets, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    pages.globals["plot"] = chart
    style = "\n".join(assets.get_source(pages, name)[0] for name in _STYLES)
    script = "\n".join(assets.get_source(pages, f"{name}.js")[0] for name in _SCRIPTS)
    return pages.get_template("page.html").render(
        title=words.title(model) if title is None else plain(title),
        mark=REPORT_MARK,
        subtitle=summary.subtitle(model),
        predicted=summary.predicted(model),
        quality=summary.quality(model, given),
        changes=changes(model, shown[0], given),
        top_segments=None if model.ensemble else top_segments(shown[0], given),
        drivers=drivers(model, given),
        cutoff=gains,
        groups=groups(shown[0], given),
        segments=segments,
        results=results(model, given),
        curves=curves(model),
        members=[view.name for view in shown if view.name],
        members_note=_members_note(model, shown),
        criterion=_CRITERIA.get(model.options.get("criterion") or "", "Gain"),
        weight_heading="Weight" if words.is_weighted(model) else "Rows",
        data={
            "trees": [explorer_data(view, where_sql, given) for view in shown],
            "segments": segments,
            "cutoff": gains.data if gains else None,
        },
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _members_note(model: Model, shown: list[View]) -> str:
    if model.ensemble is None:
        return ""
    combined = "is their mean" if model.ensemble.kind == "forest" else "comes from their sum"
    note = f"No tree decides alone: the answer {combined}."
    if len(shown) < len(model.trees):
        note += f" The first {len(shown)} of {len(model.trees):,} are here."
    if any(item.hidden for view in shown for item in view.items):
        note += " A large one is cut to its heaviest part."
    return note
