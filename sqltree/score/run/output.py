"""Writes the input's rows, with the model's answers beside them, without bringing a row into Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqltree.data import Data, Output, is_text_output
from sqltree.data.scoring import open_scoring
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
from sqltree.score.run.scorer import Scorer, needed_columns


@dataclass(frozen=True)
class Added:
    """The columns that `score_into` adds besides the prediction, as its options name them."""

    probabilities: Sequence[int]
    """The positions of the classes."""
    node: bool
    interval: bool
    why: Request
    prefix: str

    @classmethod
    def checked(
        cls,
        model: Model,
        *,
        probabilities: bool | str = False,
        node: bool = False,
        explain: bool = False,
        reasons: int | None = None,
        interval: bool = False,
        contributions: bool = False,
        method: str = "path",
        codes: object = None,
        prefix: str = "",
    ) -> "Added":
        classes: Sequence[int] = ()
        if probabilities == "positive":
            classes = () if model.positive is None else (model.positive,)
        elif isinstance(probabilities, str):
            raise SqlTreeError(f"`probabilities` must be True, False or 'positive', not {probabilities!r}.")
        elif probabilities:
            check_has_probabilities(model)
            classes = range(len(model.classes))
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
            check_has_quantiles(model)
        if not isinstance(prefix, str):
            raise SqlTreeError(f"prefix must be text, such as 'tree_', not {prefix!r}.")
        return cls(classes, node, interval, Request(explain, top, contributions, attribution), prefix)

    def named(self, columns: Mapping[str, str], inputs: Iterable[str]) -> dict[str, str]:
        """The `columns` under their prefix, unless that is the name of an input."""
        named = {self.prefix + name: sql for name, sql in columns.items()}
        taken = {name.casefold() for name in named}
        if clashes := [name for name in inputs if name.casefold() in taken]:
            raise SqlTreeError(
                f"The data already has a column {clashes[0]!r}, which the output would hold twice. "
                f"Give the added columns {'another' if self.prefix else 'a'} `prefix`, "
                f"such as 'tree_{self.prefix}'."
            )
        return named


def write_scores(
    engine: Engine,
    model: Model,
    data: Data,
    output: Output,
    request: Added,
    replace: bool,
    spreadsheet_safe: bool,
) -> int:
    """Returns the number of rows written."""
    engine.check_output(output, replace)
    scorer, scoring = open_data(
        engine, model, open_scoring(engine, data, needed_columns(model), is_copied=True)
    )
    engine.check_output(output, replace, scoring.source)

    copies = scoring.copies(engine, as_text=is_text_output(output))
    aliases = {name: f"input{position}" for position, name in enumerate(copies)}
    carry = {aliases[name]: sql for name, sql in copies.items()}
    query = partial(scorer.query, carry, prediction=True, probabilities=bool(request.probabilities))
    why = explained(scorer, request.why, model.positive, query)

    added = {"prediction": _prediction(scorer)}
    names = probability_names(model, scorer.dialect)
    added |= {names[at]: scorer.probabilities[at] for at in request.probabilities}
    if request.interval:
        added |= {name: scorer.spread(name) for name in FIGURES}
    if request.node:
        added["node_id"] = scorer.node_id()
    if why.reason:
        added["reason"] = why.reason
    added |= why.reasons
    if request.why.contributions:
        added |= dict(zip(column_names(model, scorer.dialect), why.contributions, strict=True))

    select = scorer.select(why.scored, aliases | request.named(added, scoring.inputs))
    return engine.write(select, output, replace=replace, spreadsheet_safe=spreadsheet_safe)


def _prediction(scorer: Scorer) -> str:
    model = scorer.model
    if model.task == "regression":
        return "value"
    return scorer.engine.render(
        "score/compile/label.sql", classes=model.classes, sql_type=model.target.sql_type
    )
