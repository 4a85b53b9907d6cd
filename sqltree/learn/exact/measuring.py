"""Sums rows into a NodeStats for each group, in a way that neither threads nor their order can change."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqltree.engines.base import Engine
from sqltree.learn.core.criteria import Criterion
from sqltree.learn.core.node_stats import NodeStats
from sqltree.sql.query import Query


def measure(
    engine: Engine, query: Query, source: str, keys: Sequence[str], criterion: Criterion, weighted: bool
) -> list[tuple[tuple[Any, ...], NodeStats]]:
    """`source` is the template of rows with `keys`, `y` and `w`. Gives each group's keys and sums, in order.

    With classes there is one result for each class of a group.
    """
    by_class = criterion.task == "classification"
    is_counted = by_class and not weighted
    term = "" if by_class else engine.render("partition/row_term.sql", criterion=criterion.template)
    terms = {} if by_class else {"y": "y"} | ({"term": term} if term else {})
    query = query.given(keys=", ".join([*keys, "y"] if by_class else keys), terms=terms, weighted=weighted)
    query = query.then("visits", source, shared=not is_counted)
    if is_counted:
        query = query.then("counts", "partition/class_counts.sql")
    else:
        query = query.then("scales", "partition/scales.sql", shared=True).then(
            "moments", "partition/moments.sql"
        )
    column = {name: values.tolist() for name, values in engine.columns(query).items()}
    if by_class:
        more: list[Iterable[Any]] = [({y: w} for y, w in zip(column["y"], column["weight"], strict=True))]
    else:
        names = ("y_mean", "squares", "y_low", "y_high", "term_mean")
        more = [({} for _ in column["n"]), *(column[name] for name in names if name in column)]
    groups = zip(*(column[key] for key in keys), strict=True)
    found = zip(groups, map(NodeStats, column["n"], column["weight"], *more), strict=True)
    return sorted(found, key=lambda pair: (*pair[0], *pair[1].classes))
