"""The sufficient statistics of a set of rows: one layout for few classes, one for many, one for numbers."""

from dataclasses import dataclass
from typing import ClassVar

FEW_CLASSES = 8


@dataclass(frozen=True, slots=True)
class Rows:
    """The names of the columns that describe one set of rows; see sql_templates/criteria/terms.sql."""

    prefix: str
    classes: tuple[str, ...]
    size: str
    """What limits such as `min_samples_leaf` measure: the weight, or the count of rows."""

    def __getattr__(self, name: str) -> str:
        if name not in ("w", "n", "s", "q", "h", "loss"):
            raise AttributeError(name)
        return self.prefix + name


@dataclass(frozen=True)
class Statistics:
    """This base is the layout for few classes, where each has a column."""

    n_classes: int
    weighted: bool
    counts_rows: bool
    """Whether cells hold their number of rows, `n`, beside their weights."""
    limits_rows: bool
    """Whether that number is what limits a branch."""

    folder: ClassVar[str] = "split"
    """Where the templates that differ between layouts are."""
    by_class: ClassVar[bool] = False
    """Whether there is a cell for each class `y`."""
    is_centred: ClassVar[bool] = False

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(f"c{label}" for label in range(self.n_classes))

    @property
    def sums(self) -> tuple[str, ...]:
        """What a criterion's loss is computed from."""
        return self.classes

    @property
    def rounded(self) -> tuple[str, ...]:
        """The sums that are not whole numbers, and are rounded so that running totals of them are exact."""
        return self.sums if self.weighted else ()

    @property
    def bound_sums(self) -> tuple[str, ...]:
        """The further sums that the upper bound on the gain inside a bin needs."""
        return ()

    @property
    def side(self) -> tuple[str, ...]:
        """The columns from which both sides of a cut follow, given the totals."""
        return tuple(f"l_{name}" for name in self.sums)

    @property
    def cell(self) -> tuple[str, ...]:
        return (*self.sums, "n") if self.counts_rows else self.sums

    @property
    def bin(self) -> tuple[str, ...]:
        return self.cell + self.bound_sums

    @property
    def running(self) -> tuple[str, ...]:
        return (*self.sums, "n") if self.limits_rows else self.sums

    @property
    def cell_weight(self) -> str:
        return " + ".join(self.classes) or "w"

    def keys(self, keys: str) -> str:
        """What tells one cell from another."""
        return f"{keys}, y" if self.by_class else keys

    def rows(self, prefix: str) -> Rows:
        size = "n" if self.limits_rows else "w"
        return Rows(prefix, tuple(prefix + name for name in self.classes), prefix + size)


class ManyClasses(Statistics):
    """A cell for each class that is present, so that the cost does not grow with the number of classes."""

    folder = "split/many_classes"
    by_class = True
    classes = rounded = ()
    sums = ("w",)
    side = ("l_w", "l_q", "l_h", "r_w", "r_q", "r_h")


class Moments(Statistics):
    """The weight, and the weighted sum of the target less its node's mean."""

    is_centred = True
    sums = ("w", "s")
    bound_sums = ("ss",)

    @property
    def rounded(self) -> tuple[str, ...]:
        return self.sums if self.weighted else ("s",)


def layout(n_classes: int) -> type[Statistics]:
    return ManyClasses if n_classes > FEW_CLASSES else Statistics if n_classes else Moments
