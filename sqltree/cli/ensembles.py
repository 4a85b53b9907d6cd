"""The options of `train` and `cv` that choose and shape a forest or a boosted model."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import sqltree
from sqltree.cli.options import given, option
from sqltree.errors import SqlTreeError, unknown

_BOTH, _FOREST, _BOOSTED = "Ensembles", "Forests", "Boosting"

_OPTION_OF = {"patience": "early_stopping", "validation_table": "validation"}
"""The Python option behind each flag of another name."""


@dataclass
class Ensembling:
    ensemble: Annotated[str | None, option(_BOTH, "KIND", "forest or boosted; default: a single tree.")] = (
        None
    )
    n_trees: Annotated[
        int | None, option(_BOTH, "N", "A forest's trees, or the most rounds of boosting.")
    ] = None
    max_features: Annotated[
        str | None,
        option(_BOTH, "N|X|RULE", "Features drawn at a node: a count, a share, sqrt, log2 or all."),
    ] = None
    subsample: Annotated[float | None, option(_BOTH, "X", "The share of the rows that a tree draws.")] = None

    bootstrap: Annotated[
        bool | None, option(_FOREST, None, "Whether a row can be drawn twice.", "--bootstrap/--no-bootstrap")
    ] = None

    learning_rate: Annotated[float | None, option(_BOOSTED, "X", "The part of each step that is taken.")] = (
        None
    )
    l2: Annotated[float | None, option(_BOOSTED, "X", "The penalty on the leaves' values.")] = None
    early_stopping: Annotated[
        bool | None,
        option(_BOOSTED, None, "Stop at the least held-out loss.", "--early-stopping/--no-early-stopping"),
    ] = None
    patience: Annotated[int | None, option(_BOOSTED, "N", "Stop after so many rounds without progress.")] = (
        None
    )
    loss: Annotated[
        str | None, option(_BOOSTED, "NAME", "log_loss, squared_error, absolute_error, quantile or poisson.")
    ] = None
    quantile: Annotated[float | None, option(_BOOSTED, "X", "The quantile to predict, such as 0.9.")] = None

    def trainer(self, **others: object) -> Callable[..., "sqltree.Tree | sqltree.Ensemble"]:
        """Refuses each of its own flags, and of the `others`, that this kind of model lacks."""
        trainers: dict[str | None, Callable[..., sqltree.Tree | sqltree.Ensemble]] = {
            None: sqltree.train,
            "forest": sqltree.train_forest,
            "boosted": sqltree.train_boosted,
        }
        kind = self.ensemble and self.ensemble.lower()
        if kind not in trainers:
            raise unknown("ensemble", self.ensemble, ["forest", "boosted"])
        for name, value in given(**asdict(self) | others | {"ensemble": None}).items():
            _check_belongs(name, value, kind, trainers)
        return trainers[kind]

    def keywords(self) -> dict[str, Any]:
        options = asdict(self) | {"ensemble": None, "max_features": _number_or_text(self.max_features)}
        del options["patience"]
        if (patience := self.patience) is not None:
            if self.early_stopping is False:
                raise SqlTreeError("--patience and --no-early-stopping cannot be given together. Choose one.")
            if patience < 1:
                raise SqlTreeError(f"--patience must be at least 1, not {patience}.")
            options["early_stopping"] = patience
        return given(**options)


def _check_belongs(
    name: str, value: object, kind: str | None, trainers: Mapping[str | None, Callable[..., object]]
) -> None:
    from sqltree.api.options import defaults

    owners = [each for each, trainer in trainers.items() if _OPTION_OF.get(name, name) in defaults(trainer)]
    if kind not in owners:
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        raise SqlTreeError(
            f"{flag} is for {' or '.join(map(_kind, owners))}, and has no meaning for {_kind(kind)}."
        )


def _kind(kind: str | None) -> str:
    return "a single tree" if kind is None else f"--ensemble {kind}"


def _number_or_text(text: str | None) -> object:
    """1 is a count, and 1.0 a share."""
    for read in (int, float):
        with suppress(ValueError):
            return text and read(text)
    return text
