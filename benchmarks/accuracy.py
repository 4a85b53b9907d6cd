"""The default tree's quality and size on the reference sets, beside LightGBM's defaults on the same folds."""

import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from statistics import fmean, geometric_mean
from typing import Any

import pandas as pd
from sklearn import base, metrics

import sqltree
from benchmarks import datasets
from benchmarks.table import print_row, start_table

PEERS = {"sklearn": "scikit-learn", "j48": "J48", "rpart": "rpart", "c50py": "c50py"}
"""Their figures are recorded with the data."""

Figures = dict[str, float]


@dataclass(frozen=True)
class Case:
    name: str
    without: str | None = None
    share: float | None = None
    """What the rarer class is thinned to."""

    def __str__(self) -> str:
        parts = [
            self.name,
            self.without and f"without `{self.without}`",
            self.share and f"{self.share:.0%} positive",
        ]
        return ", ".join(part for part in parts if part)


RARE = [
    Case(name, without, share)
    for name, without in (("adult", None), ("bank-marketing", None), ("bank-marketing", "duration"))
    for share in (None, 0.05, 0.01)
]


def main() -> None:
    sets = datasets.reference_sets()
    ordinary = [Case(name) for name, entry in sets.items() if entry["task"] == "classification"]
    numeric = [Case(name) for name, entry in sets.items() if entry["task"] == "regression" and entry["peers"]]
    cases = list(dict.fromkeys(RARE + ordinary + numeric))
    with ProcessPoolExecutor() as pool:
        found = dict(zip(cases, pool.map(_measured, cases), strict=True))

    start_table("rare outcomes", "AUC", "LightGBM's", "behind by", "leaves")
    for label, f in _with_mean({str(case): found[case] for case in RARE}).items():
        print_row(
            label,
            *(f"{auc:.3f}" for auc in (f["auc"], f["their auc"], f["their auc"] - f["auc"])),
            f"{f['leaves']:.1f}",
        )

    start_table("accuracy (leaves)", "sqltree", *PEERS.values(), "LightGBM", "log loss", "LightGBM's")
    for label, f in _with_mean(
        {case.name: found[case] | _recorded(sets[case.name]) for case in ordinary}
    ).items():
        trees = (f"{f[peer + 'accuracy']:.2%} ({f[peer + 'leaves']:,.1f})" for peer in ("", *PEERS))
        print_row(
            label, *trees, f"{f['their accuracy']:.2%}", f"{f['log_loss']:.3f}", f"{f['their log_loss']:.3f}"
        )

    start_table("RMSE (leaves)", "sqltree", "scikit-learn", "rpart", "LightGBM")
    for case in numeric:
        f = found[case] | _recorded(sets[case.name])
        trees = (f"{f[peer + 'rmse']:.3f} ({f[peer + 'leaves']:,.1f})" for peer in ("", "sklearn", "rpart"))
        print_row(case.name, *trees, f"{f['their rmse']:.3f}")
    _many_categories()


def _recorded(entry: dict[str, Any]) -> Figures:
    return {peer + name: value for peer, figures in entry["peers"].items() for name, value in figures.items()}


def _with_mean(rows: dict[str, Figures]) -> dict[str, Figures]:
    names = set.intersection(*map(set, rows.values()))
    mean = {
        name: (geometric_mean if "leaves" in name else fmean)(f[name] for f in rows.values())
        for name in names
    }
    return rows | {"mean (of leaves, geometric)": mean}


def case_table(case: Case) -> pd.DataFrame:
    table, target = datasets.case_frame(case.name)
    table = table.drop(columns=[case.without] if case.without else [])
    if case.share:
        is_rare = table[target] == table[target].value_counts().idxmin()
        kept = table[is_rare].sample(round((~is_rare).sum() * case.share / (1 - case.share)), random_state=0)
        table = pd.concat([table[~is_rare], kept]).sort_index()
    return table


def _measured(case: Case) -> Figures:
    """The means over the set's own ten folds."""
    entry, table = datasets.reference_sets()[case.name], case_table(case)
    target, categorical = entry["target"], entry["categorical"]
    options = {"categorical": categorical, "task": entry["task"], "progress": False, "threads": 1}
    with warnings.catch_warnings(action="ignore"):
        ours = sqltree.cross_validate(table, target, folds="fold", **options).mean()
        theirs = peer_figures(
            lightgbm_for(entry["task"]), table.astype(dict.fromkeys(categorical, "category")), target
        )
    return ours.to_dict() | {"leaves": ours["n_leaves"]} | theirs.add_prefix("their ").to_dict()


def lightgbm_for(task: str) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMRegressor if task == "regression" else LGBMClassifier)(verbose=-1, n_jobs=1)


def peer_figures(learner: Any, table: pd.DataFrame, target: str) -> "pd.Series[float]":
    folds, y = table["fold"], table[target]
    features, rows = table.drop(columns=["fold", target]), []
    for fold in folds.unique():
        held = folds == fold
        model = learner.fit(features[~held], y[~held])
        predicted = model.predict(features[held])
        if base.is_regressor(learner):
            rows.append({"rmse": metrics.root_mean_squared_error(y[held], predicted)})
            continue
        shares = model.predict_proba(features[held])
        row = {
            "accuracy": fmean(predicted == y[held]),
            "log_loss": metrics.log_loss(y[held], shares, labels=model.classes_),
        }
        rows.append(
            row | ({"auc": metrics.roc_auc_score(y[held], shares[:, 1])} if shares.shape[1] == 2 else {})
        )
    return pd.DataFrame(rows).mean()


def _many_categories() -> None:
    files = datasets.reference("flights")
    start_table("flights, fold 0 held out", "accuracy", "AUC", "leaves")
    for label, exclude in (("without `tailnum`", ["tailnum"]), ("with `tailnum`", None)):
        tree = sqltree.train(str(files.train), files.target, exclude=exclude, progress=False)
        found = tree.evaluate(str(files.test))
        print_row(label, f"{found.accuracy:.2%}", f"{found.auc:.3f}", f"{tree.n_leaves:,}")
