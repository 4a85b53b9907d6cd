"""The sizes of table at which the learners change their method. Unlike a `Tuning`, they shape the model."""

from dataclasses import dataclass

from sqltree.errors import SqlTreeError
from sqltree.model.tree import MAX_NODES


@dataclass(frozen=True, slots=True)
class Sizes:
    max_nodes: int = MAX_NODES
    stratified_rows: int = 50_000
    """Beyond this, chance spreads the classes evenly enough over a holdout, which spares a sort."""

    # A single tree
    ten_fold_rows: int = 10_000
    ten_fold_values: int = 100_000
    """Up to these many rows, and rows times features, ten folds are needed and are cheap."""
    five_fold_values: int = 1_000_000
    holdout_rows: int = 50_000
    """Beyond this, one fifth held out chooses the strength of pruning well enough."""
    few_outcomes: int = 5_000
    scarce_fold_rows: int = 1_000_000
    """Unless `few_outcomes` or fewer lie outside the commonest class. Then folds serve up to this."""
    separate_group_rows: int = 500_000
    """Beyond this, the groups' trees are grown after the tree of all rows, so that each row is in one."""

    # Ensembles
    boosting_fold_rows: int = 5_000
    """Up to this, one holdout is too small to tell when to stop, and folds are cheap."""
    sampled_rows: int = 200_000
    """A larger table is sampled, unless `subsample` says otherwise."""
    boosting_sample: int = 100_000
    """The rows of that sample in boosting."""
    evaluation_rows: int = 50_000
    """The most held-out or out-of-bag rows that an ensemble is measured on."""
    forest_batch_values: int = 12_000_000
    """A forest's trees grow together while their rows times their offered features stay below this."""

    def check_nodes(self, n_nodes: int, advice: str) -> None:
        if n_nodes > self.max_nodes:
            raise SqlTreeError(f"The model has grown past {self.max_nodes:,} nodes, the limit. {advice}")


SIZES = Sizes()
