"""How the features, the score and the outcome were distributed in training, for drift to compare with."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Subject = Literal["feature", "score", "outcome"]
BinKind = Literal["range", "category", "other", "missing"]


class Bin(NamedTuple):
    kind: BinKind
    share: float
    """Of the weight."""
    row_share: float
    upper: float | None = None
    """A range holds the values above the one before it, up to this; the last has no end. A date or time is a
    count of `Column.unit`."""
    category: str | None = None
    fitted_share: float | None = None
    """Where the shares are of held-out scores: that of the model's scores on its own training rows."""
    outcome: float | None = None
    """In a bin of the score: the rate of its class, or the target's mean."""
    outcome_std: float | None = None


@dataclass(frozen=True)
class Distribution:
    """The score is the probability of one class, or else the most probable class, or the predicted number."""

    subject: Subject
    name: str | None
    """The feature, or the class that the score is the probability of."""
    bins: tuple[Bin, ...]
    n_rows: float
    effective_rows: float
    """The number of independent rows of equal weight that would give the shares as precisely."""
    unseen_share: float = 0.0
    """The share of new rows that will have a category that training never saw, by Good and Turing."""
    mean: float | None = None
    std: float | None = None
    """Of a score or an outcome that is a number."""
    is_held_out: bool = False
    """Whether the scores are of rows that the model had not learnt from."""

    @property
    def cuts(self) -> list[float]:
        return [each.upper for each in self.bins if each.upper is not None]
