"""A model as the body of a DuckDB macro, which takes a whole row as a struct."""

from sqltree.model import Model
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.exposure import times_exposure
from sqltree.score.compile.packed_tree import PackedTree, n_inlined_terms, node_outputs
from sqltree.score.export.ensemble import EnsembleExport
from sqltree.score.export.tree import TreeExport
from sqltree.sql.dialects import Tuning, dialect_named
from sqltree.sql.render import render


def macro_body(
    model: Model, parameter: str, probability: int | None = None, tuning: Tuning | None = None
) -> str:
    """The prediction in the target's own type, or the `probability` of the class at that position.

    DuckDB reads all of a file's macros whenever it is opened, so a large model is packed.
    """
    duckdb = dialect_named("duckdb", tuning=tuning)
    conditions = Conditions(model, duckdb, lambda column: f"{parameter}[{duckdb.text(column.name)}]")
    limit = duckdb.tuning.max_macro_terms if model.is_fractional else duckdb.tuning.max_macro_nodes
    if model.ensemble is None and n_inlined_terms(model) > limit:
        return _packed(model, conditions, probability)
    export = (
        EnsembleExport(model, conditions, None)
        if model.ensemble
        else TreeExport(model, conditions, model.is_fractional)
    )
    if probability is not None or model.task == "regression":
        return f"CAST({export.number(probability)} AS DOUBLE)"
    return f"CAST({export.prediction()} AS {model.target.sql_type})"


def _packed(model: Model, conditions: Conditions, probability: int | None) -> str:
    tree = PackedTree(model, conditions)
    if probability is not None or model.task == "regression":
        number = f"{tree.blend(lambda node: (node_outputs(node)[probability or 0],))}[1]"
        return times_exposure(model, conditions, number)
    if model.is_fractional:
        bindings, positions = Bindings(conditions.dialect), range(len(model.classes))
        probabilities = bindings.bind_list("p", tree.blend(node_outputs), len(positions))
        label = bindings.choice(*decide(model, bindings, probabilities, positions))
    else:
        label = f"CAST({tree.blend(lambda node: (node.label or 0,))}[1] AS INTEGER)"
    return render(
        "score/compile/label.sql", classes=model.classes, sql_type=model.target.sql_type, label=label
    )
