"""The report: one HTML page that holds its own style, script and data."""

from base64 import b64encode
from datetime import UTC
from hashlib import sha256
from importlib.resources import files

import jinja2
import pandas as pd

from sqltree.model import Model
from sqltree.model.importance import importance
from sqltree.model.rules import listing, plain
from sqltree.present import curve, tables, words
from sqltree.present.colours import Palette
from sqltree.present.explorer import WhereSql, explorer_data
from sqltree.present.outline import item_rules, outline

REPORT_MARK = '<meta name="generator" content="sqltree">'
"""Near the top of every report."""

_CURVES = 4
_CRITERIA = {"gini": "Fall in Gini", "gain_ratio": "Gain ratio", "squared_error": "Fall in MSE"}
_PRUNING = {
    "pre": "A split was made only where it raised accuracy on validation rows.",
    "post": "Subtrees that did not help on validation rows were cut, from the bottom up.",
    "error": "Subtrees were cut where that lowered C4.5's estimate of the errors.",
    "cost_complexity": "By cost-complexity: each step cuts the split that earns least for its leaves.",
}


def to_html(
    model: Model,
    where_sql: WhereSql,
    *,
    title: str | None = None,
    evaluation: tables.Results | None = None,
    drift: pd.DataFrame | None = None,
) -> str:
    """The page's policy lets only its own script run, and nothing load."""
    items = outline(model)
    paths = item_rules(model, items)
    drifted = None if drift is None else tables.drift(model, items, paths, drift)
    shares = sorted(zip(importance(model), model.features, strict=True), key=lambda pair: -pair[0])
    unimportant = [plain(column.name) for share, column in shares if not share]
    script = _asset("report.js")

    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return pages.from_string(_asset("report.html")).render(
        title=words.title(model) if title is None else plain(title),
        mark=REPORT_MARK,
        subtitle=_subtitle(model),
        notes=words.notes(model),
        overview=_overview(model),
        legend=Palette(model).legend(100),
        criterion=_CRITERIA.get(model.options["criterion"], "Gain"),
        data=explorer_data(model, items, paths, where_sql, drifted.facts if drifted else {}),
        importance=[
            (plain(column.name), round(100 * share / shares[0][0], 1), words.percent(share))
            for share, column in shares
            if share
        ],
        unimportant=listing(unimportant[:20], len(unimportant)),
        **_pruning(model),
        scores=evaluation and tables.scores(model, evaluation),
        per_class=evaluation and tables.per_class(evaluation),
        confusion=evaluation and tables.confusion(evaluation),
        drift=drifted,
        leaves=(tables.leaves if model.positive is None else tables.best_segments)(model, items, paths),
        leaves_title="Largest leaves" if model.positive is None else "Best segments",
        style=_asset("report.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (files("sqltree.present") / "page" / name).read_text("utf-8")


def _subtitle(model: Model) -> str:
    uncut = "" if any(tree.pruning for tree in model.trees) else ", nothing pruned"
    kind = f"{model.task.capitalize()} of {words.title(model)} ({model.options['algorithm']}{uncut})"
    return f"{kind}, trained {model.trained_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _overview(model: Model) -> list[tuple[str, str]]:
    counts = {
        "Rows used": model.report.rows_read - model.report.rows_skipped,
        **({"Groups": len(model.trees) - 1} if model.by else {}),
        "Features used": len(model.tested_features),
        "Leaves": sum(tree.n_leaves for tree in model.trees),
        "Depth": max(tree.depth for tree in model.trees),
    }
    return [(name, f"{count:,}") for name, count in counts.items()]


def _pruning(model: Model) -> dict[str, object]:
    pruned = sorted((tree for tree in model.trees if tree.pruning), key=lambda tree: -tree.nodes[0].weight)
    note = _PRUNING[pruned[0].pruning[0].method] if pruned else ""
    if len(pruned) > _CURVES:
        note += f" The {_CURVES} largest of {len(pruned):,} pruned trees are shown."
    curves = []
    for tree in pruned[:_CURVES]:
        caption = model.by and (
            "all rows" if tree.group is None else f"{plain(model.by.name)}: {plain(tree.group)}"
        )
        curves.append((caption, curve.pruning_curve(model, tree)))
    return {"pruning": note, "curves": curves, "plot": curve}
