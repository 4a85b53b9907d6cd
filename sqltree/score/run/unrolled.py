"""The traversal of a packed ensemble without loops, in a DuckDB query.

Each key and each tree has a column, and each level is a projection that replaces those. That takes longer to
plan than the loops of packed_leaves.sql, and half the time to run.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqltree.model import Model, TreeData
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.cases import merged_cases
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.packed_ensemble import PackedEnsemble
from sqltree.score.compile.raw_score import raw_score
from sqltree.sql.render import added, macros

_CASE_LEVELS = 3
"""The top levels divide a batch of rows so little that a CASE is quicker than a lookup."""
_STRAGGLERS = 0.1
"""The levels that less than this share of a tree's rows reach are left to a loop, which only those enter."""


def bind_scores(
    model: Model,
    packed: PackedEnsemble,
    classes: Sequence[int | None],
    conditions: Conditions,
    bindings: Bindings,
) -> list[str]:
    """As `PackedEnsemble.scores` gives them."""
    lists, scores = macros("score/compile/lists.sql"), [raw_score(model, each) for each in classes]
    leaves = _bind_leaves(model, packed, packed.trees(classes), conditions, bindings)
    size = len(scores[0].trees)
    if len(leaves) < size * len(scores):  # A forest's classes share their leaves.
        return bindings.bind_list("scores", packed.scores(classes, lists.list_of(leaves)), len(classes))
    bindings.bind_columns({"sqltree_values": lists.number_list(packed.leaf_values(classes), "DOUBLE")})
    terms = [f"sqltree_values[{leaf}]" for leaf in leaves]
    sums = [added(terms[at : at + size]) for at in range(0, len(terms), size)]
    factor = bindings.dialect.factor
    totals = [
        f"{factor(each.intercept)} + ({sql}) / {each.divisor}" for each, sql in zip(scores, sums, strict=True)
    ]
    return bindings.bind("scores", totals)


def _bind_leaves(
    model: Model,
    packed: PackedEnsemble,
    trees: Sequence[TreeData],
    conditions: Conditions,
    bindings: Bindings,
) -> list[str]:
    """Returns an expression for the position of each tree's leaf."""
    sql, lists = macros("score/compile/packed_ensemble.sql"), macros("score/compile/lists.sql")
    table, keys = packed.table(trees), _bind_keys(packed.specs, bindings)
    both = [sql.table_key(table, key, missing) for missing in (0, table.highest) for key in keys]
    constants = {
        "sqltree_keys": lists.list_of(["0::BIGINT", *both]),
        "sqltree_codes": lists.number_list(table.codes, "BIGINT"),
        "sqltree_words": lists.number_list(table.words, "BIGINT"),
    }
    bindings.bind_columns(constants)

    tops, first = [], 0
    for tree in trees:
        tops.append(_top_case(model, tree, conditions, table.codes[first : first + len(tree.nodes)]))
        first += len(tree.nodes)
    columns = bindings.bind("node", tops)
    step, depths = f"sqltree_codes[{sql.child(table, '{0}')}]", [unrolled_depth(tree) for tree in trees]
    for depth in range(_CASE_LEVELS, max(depths)):
        deeper = [column for column, last in zip(columns, depths, strict=True) if depth < last]
        bindings.bind_columns({column: step.format(column) for column in deeper}, replace=True)
    finish = macros("score/run/stragglers.sql").finish
    return [finish(table, *each, tree.depth) for *each, tree in zip(columns, depths, trees, strict=True)]


def unrolled_depth(tree: TreeData) -> int:
    passing = [0.0] * (tree.depth + 1)
    for node in tree.nodes:
        passing[node.depth] += 0.0 if node.is_leaf else node.weight
    return max(_CASE_LEVELS, sum(weight > _STRAGGLERS * passing[0] for weight in passing))


def _top_case(model: Model, tree: TreeData, conditions: Conditions, codes: Sequence[int]) -> str:
    """The code of the node that a row is at below the top levels."""
    top = [node for node in tree.nodes if node.depth <= _CASE_LEVELS]
    nodes = tuple(replace(node, children=()) if node.depth == _CASE_LEVELS else node for node in top)
    (case,) = merged_cases(
        replace(model, trees=(TreeData(nodes),)), conditions, [lambda n: f"{codes[n.id]}::BIGINT"]
    )
    return case


def _bind_keys(specs: Sequence[dict[str, Any]], bindings: Bindings) -> list[str]:
    """As key.sql gives them, with a projection for each step of the binary searches."""
    lists, key_of = macros("score/compile/lists.sql"), macros("score/compile/key.sql").key_of
    keys = bindings.bind("key", ["0::BIGINT" if "cuts" in each else key_of(each, "BIGINT") for each in specs])
    searches = {key: spec for key, spec in zip(keys, specs, strict=True) if "cuts" in spec}
    # The last cut is repeated to fill the search's range, and a value beyond it is counted back afterwards.
    bindings.bind_columns(
        {
            f"{key}_cuts": lists.typed_list(spec["cuts"] + spec["cuts"][-1:] * spec["steps"][0], spec["type"])
            for key, spec in searches.items()
        }
    )
    for step in sorted({step for spec in searches.values() for step in spec["steps"]}, reverse=True):
        level = {
            key: f"{key} + {step} * ({spec['value']} > {key}_cuts[{key} + {step}])::BIGINT"
            for key, spec in searches.items()
            if step in spec["steps"]
        }
        bindings.bind_columns(level, replace=True)
    counts = {key: len(spec["cuts"]) for key, spec in searches.items()}
    bindings.bind_columns(
        {key: f"{key} - greatest(0, {key} - {n})" for key, n in counts.items()}, replace=True
    )
    return keys
