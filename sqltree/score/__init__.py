"""A model as SQL, and all that is computed by running that SQL."""

from sqltree.score.changes import compare
from sqltree.score.comparison import Comparison
from sqltree.score.evaluation import Evaluation
from sqltree.score.export import macro_body, to_sql, to_statements
from sqltree.score.metrics import evaluate, evaluate_relation
from sqltree.score.output import score_into
from sqltree.score.predictions import (
    apply,
    contributions,
    explain,
    predict,
    predict_interval,
    predict_proba,
    top_reasons,
)
from sqltree.score.quantiles import with_quantiles
from sqltree.score.ranking import gains
from sqltree.score.stability import drift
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
    "with_quantiles",
]
