"""What makes a model's trees one forest, or one boosted sum."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

EnsembleKind = Literal["forest", "boosted"]

Link = Literal["identity", "exp", "expit", "square", "logistic", "softmax"]
"""The inverse link function, by which raw scores become predictions.

- `identity`: the scores are the predictions: a number, or a forest's probabilities.
- `exp`: the one score is the logarithm of the number.
- `expit`, `square`: the one score is the number's log odds, or its square root with its sign. Only an
  imported model has these.
- `logistic`: the one score is the log odds of the positive class.
- `softmax`: there is a score for each class, its log probability but for a constant.
"""


class CurvePoint(NamedTuple):
    """The mean loss after so many rounds. Round 0 is the starting score, and a forest adds a tree a round."""

    round: int
    held_out_loss: float


@dataclass(frozen=True)
class EnsembleData:
    """With this, all of `Model.trees` are members, by `round` and then by `output`. None has a `group`.

    A forest's members are trees like any other, and it answers with the mean of their leaves' probabilities
    or values. A boosted member's nodes have only a `value`, the learning rate included, which is added to the
    score of its `output`. Above the leaves that is the mean of the children's values by weight, and
    `weight * impurity` is the loss that the splits from there down remove.

    Splits are `threshold`, `subset` or `is_missing`, and no member is fractional.
    """

    kind: EnsembleKind
    link: Link
    base: tuple[float, ...]
    """What each score of a boosted model starts from; () in a forest."""

    weight: float
    """Of all training rows. A member's root holds only those that were drawn for it."""
    class_weights: tuple[float, ...] = ()
    """Of all training rows, without `class_weight`."""
    mean: float | None = None
    """Of a regression's training target."""

    loss: str = "log_loss"
    """What `curve` measures: a `loss` of boosting, or a forest's "brier" or "squared_error"."""
    judge: Literal["out_of_bag", "holdout", "folds", "validation"] | None = None
    """The rows behind `curve`; None where no row was held out."""
    curve: tuple[CurvePoint, ...] = ()
    """It goes on past the last round that was kept, as far as early stopping looked."""

    def answers(self, scores: Sequence[float], positive: int | None) -> tuple[float, ...]:
        """The classes' probabilities, or the one number. No score is too large."""
        if self.link == "identity":
            return tuple(scores)
        if self.link == "exp":
            return (math.exp(min(scores[0], LARGEST_LOG)),)
        if self.link == "expit":
            return (1 / (1 + math.exp(min(-scores[0], LARGEST_LOG))),)
        if self.link == "square":
            return (scores[0] * abs(scores[0]),)
        logs = [scores[0] if k == positive else 0.0 for k in range(2)] if self.link == "logistic" else scores
        odds = [math.exp(each - max(logs)) for each in logs]
        return tuple(each / sum(odds) for each in odds)


LARGEST_LOG = 700.0
"""Some engines refuse the exponential of a number much beyond this, or below its negative."""
