"""Writes the input's rows, with the model's answers beside them, without bringing a row into Python."""

from functools import partial

from sqltree.data import Data, Output, check_not_reserved, is_text_output
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.model.spread import FIGURES, check_has_quantiles
from sqltree.score.compile.names import probability_names
from sqltree.score.compile.refusals import check_is_tree
from sqltree.score.explain import reason_codes
from sqltree.score.explain.attribution import Attribution, column_names
from sqltree.score.run.explained import Request, explained
from sqltree.score.run.predictions import check_has_probabilities
from sqltree.score.run.reading import open_data
from sqltree.score.run.scorer import Scorer


def score_into(
    engine: Engine,
    model: Model,
    data: Data,
    output: Output,
    *,
    probabilities: bool = False,
    node: bool = False,
    explain: bool = False,
    reasons: int | None = None,
    interval: bool = False,
    contributions: bool = False,
    method: str = "path",
    codes: object = None,
    prefix: str = "",
    replace: bool = False,
    spreadsheet_safe: bool = True,
) -> int:
    """Returns the number of rows written."""
    if probabilities:
        check_has_probabilities(model)
    top = 0
    if reasons is not None and reasons is not False:
        top = reason_codes.checked_top(
            model, reason_codes.DEFAULT_TOP if reasons is True else reasons, "reasons"
        )
    attribution = Attribution.checked(model, method, codes)
    if codes is not None and not top:
        raise SqlTreeError("`codes` are for reasons. Ask for those too, as with reasons=3.")
    if node:
        check_is_tree(model, "node")
    if interval:
        check_is_tree(model, "interval")
        check_has_quantiles(model)
    if not isinstance(prefix, str):
        raise SqlTreeError(f"prefix must be text, such as 'tree_', not {prefix!r}.")
    check_not_reserved(output)
    engine.check_output(output, replace)
    scorer, scoring = open_data(engine, model, data)
    engine.check_output(output, replace, scoring.source)

    copies = scoring.copies(engine, as_text=is_text_output(output))
    aliases = {name: f"input{position}" for position, name in enumerate(copies)}
    carry = {aliases[name]: sql for name, sql in copies.items()}
    query = partial(scorer.query, carry, prediction=True, probabilities=probabilities)
    why = explained(scorer, Request(explain, top, contributions, attribution), model.positive, query)

    added = {"prediction": _prediction(scorer)}
    if probabilities:
        added |= dict(zip(probability_names(model, scorer.dialect), scorer.probabilities, strict=True))
    if interval:
        added |= {name: scorer.spread(name) for name in FIGURES}
    if node:
        added["node_id"] = scorer.node_id()
    if why.reason:
        added["reason"] = why.reason
    added |= why.reasons
    if contributions:
        added |= dict(zip(column_names(model, scorer.dialect), why.contributions, strict=True))
    added = {prefix + name: sql for name, sql in added.items()}
    taken = {name.casefold() for name in added}
    if clashes := [name for name in scoring.inputs if name.casefold() in taken]:
        raise SqlTreeError(
            f"The data already has a column {clashes[0]!r}, which the output would hold twice. "
            f"Give the added columns {'another' if prefix else 'a'} `prefix`, "
            f"such as 'tree_{prefix}'."
        )

    select = scorer.select(why.scored, aliases | added)
    return engine.write(select, output, replace=replace, spreadsheet_safe=spreadsheet_safe)


def _prediction(scorer: Scorer) -> str:
    model = scorer.model
    if model.task == "regression":
        return "value"
    return scorer.engine.render(
        "score/compile/label.sql", classes=model.classes, sql_type=model.target.sql_type
    )
