"""A model as SQL, and all that is computed by running that SQL."""

from sqltree.score.evaluate.compare import compare
from sqltree.score.evaluate.comparison import Comparison
from sqltree.score.evaluate.evaluation import Evaluation
from sqltree.score.evaluate.metrics import evaluate, evaluate_relation
from sqltree.score.evaluate.ranking import gains
from sqltree.score.evaluate.verdict import drift
from sqltree.score.export.exporter import to_sql, to_statements
from sqltree.score.export.in_server import score_into
from sqltree.score.export.macros import macro_body
from sqltree.score.run.predictions import (
    apply,
    contributions,
    explain,
    predict,
    predict_interval,
    predict_proba,
    top_reasons,
)
from sqltree.sql.dialects import DIALECTS

__all__ = [
    "DIALECTS",
    "Comparison",
    "Evaluation",
    "apply",
    "compare",
    "contributions",
    "drift",
    "evaluate",
    "evaluate_relation",
    "explain",
    "gains",
    "macro_body",
    "predict",
    "predict_interval",
    "predict_proba",
    "score_into",
    "to_sql",
    "to_statements",
    "top_reasons",
]
