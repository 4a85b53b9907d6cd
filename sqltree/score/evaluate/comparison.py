"""What a comparison of two models on the same rows finds."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sqltree.model.rules import plain
from sqltree.score.evaluate.evaluation import Evaluation

_FIGURES = (
    "accuracy",
    "auc",
    "average_precision",
    "ks",
    "log_loss",
    "brier",
    "rmse",
    "mae",
    "r2",
    "coverage",
    "pinball_loss",
)
SEGMENTS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Two models, A and B, on the same rows. Changes count each row once, and `a` and `b` use its weight.

    Attributes:
        n_rows: The rows that both scored.
        n_changed: Those for which B predicts otherwise than A.
        a: A's `Evaluation`; None where the data lacks the target.
        b: B's.
        changes: Numbers of rows, with a row for each of A's classes and a column for each of B's. None for
            regression.
        segments: A row for each pair of a node of A and a node of B where predictions change, the largest
            change first. An ensemble has no nodes, so its side is always "all rows".
    """

    n_rows: int
    n_changed: int
    a: Evaluation | None
    b: Evaluation | None
    changes: pd.DataFrame | None
    segments: pd.DataFrame

    @property
    def share_changed(self) -> float:
        return self.n_changed / self.n_rows

    @property
    def figures(self) -> pd.DataFrame:
        """The evaluations side by side, in the columns `a`, `b` and `difference`, which is B's less A's."""
        pairs = {name: [getattr(each, name, None) for each in (self.a, self.b)] for name in _FIGURES}
        frame = pd.DataFrame(pairs, ["a", "b"], dtype=float).T.dropna(how="all")
        return frame.assign(difference=frame["b"] - frame["a"])

    def to_dict(self) -> dict[str, Any]:
        """All of it as JSON values. Classes are keys, and so are text."""
        changes = (
            None if self.changes is None else self.changes.rename(index=str, columns=str).to_dict("index")
        )
        segments = self.segments.to_json(
            orient="records", double_precision=15, date_format="iso", default_handler=str
        )
        return {
            "n_rows": self.n_rows,
            "n_changed": self.n_changed,
            "share_changed": self.share_changed,
            "a": self.a.to_dict() if self.a else None,
            "b": self.b.to_dict() if self.b else None,
            "changes": changes,
            "segments": json.loads(segments),
        }

    def __repr__(self) -> str:
        parts = [f"{self.n_changed:,} of {self.n_rows:,} predictions change ({self.share_changed:.2%})."]
        if self.a is not None:
            parts[0] += f" The figures are weighted by {self.a.weight!r}." if self.a.weight else ""
            parts.append(
                self.figures.rename(columns={"a": "A", "b": "B"}).to_string(
                    float_format="{:.4f}".format, na_rep="-"
                )
            )
        parts += map(_in_words, self.segments.head(SEGMENTS_SHOWN).to_dict("records"))
        if (rest := len(self.segments) - SEGMENTS_SHOWN) > 0:
            parts.append(f"… and {rest:,} more segment{'s' if rest > 1 else ''}")
        return "\n\n".join(parts)


def _in_words(segment: dict[Any, Any]) -> str:
    count, known = segment["n_changed"], segment["n_known"]
    if "outcome" in segment:
        change = f"{segment['prediction_a']:.6g} → {segment['prediction_b']:.6g}"
        outcome = f"; the target's mean is {segment['outcome']:.6g}"
    else:
        change = " → ".join(plain(str(segment[f"prediction_{side}"])) for side in "ab")
        outcome = f"; A is right in {segment['n_right_a']:,} and B in {segment['n_right_b']:,}"
    head = f"{count:,} row{'' if count == 1 else 's'}: {change}{outcome if known else ''}"
    return f"{head}\n  A: {segment['rule_a']}\n  B: {segment['rule_b']}"
