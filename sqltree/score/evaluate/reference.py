"""Counts a model's distributions, on a bounded sample of its training rows or of others."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

from sqltree.data import Data
from sqltree.data.profile import work_relation
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model, first_max
from sqltree.model.dataset import Dataset
from sqltree.model.distributions import Bin, Distribution, Subject
from sqltree.model.exposure import as_rates
from sqltree.score.evaluate import binning
from sqltree.score.evaluate.batches import Batch, open_batch, training_batch
from sqltree.score.evaluate.labelled import Weight
from sqltree.score.explain.attribution import contributor_columns
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.scorer import tested_columns

N_RANGES, N_CATEGORIES = 10, 50
SAMPLE_CELLS, LEAST_SAMPLE, GREATEST_SAMPLE = 100_000, 3_000, 10_000
"""The sample has about so many values, within these numbers of rows."""
_LEAST_SCORE_RANGE = 0.15
"""In standard deviations. Narrower bins would tell apart two models that were trained alike."""
_FEW_LEAVES = 32

Cells = list[SimpleNamespace]
"""The rows of score/evaluate/distributions.sql for one subject, in the order of their bins."""


def with_distributions(engine: Engine, model: Model, data: Data, weight: Weight = None) -> Model:
    """With those of any data that the model can score. It need not have the target."""
    return with_batch_distributions(engine, model, open_batch(engine, model, data, weight)[0])


def with_training_distributions(engine: Engine, model: Model, data: Dataset, held_out: str | None) -> Model:
    return with_batch_distributions(engine, model, training_batch(model, data), held_out)


def with_batch_distributions(
    engine: Engine, model: Model, batch: Batch, held_out: str | None = None
) -> Model:
    """An ensemble's scores on its own training rows are more extreme than new rows get. `held_out` is a table
    of scores for rows that were not learnt from, with `y`, `w`, and `p0`, `p1`, ... or `value`.
    """
    counter = _Counter(engine, as_rates(model), batch)
    # Rows without the target leave the outcome as it was.
    outcome = counter.outcome() or [each for each in model.distributions if each.subject == "outcome"]
    found = [*counter.features(), counter.score(held_out), *outcome]
    counter.release()
    return replace(model, distributions=tuple(found))


class _Counter:
    def __init__(self, engine: Engine, model: Model, batch: Batch) -> None:
        self._engine, self._model, self._batch = engine, model, batch
        self._columns = [column for column in contributor_columns(model) if column.name in batch.typed]
        self._aliases = {name: f"x{at}" for at, name in enumerate(batch.typed)}
        self._target = self._aliases.get(model.target.name)
        projected = {self._aliases[name]: sql for name, sql in batch.typed.items()}
        self._rows = work_relation(engine, batch.relation, projected | {"row_w": batch.row_weight})
        sample_size = min(max(SAMPLE_CELLS // max(1, len(self._columns)), LEAST_SAMPLE), GREATEST_SAMPLE)
        self._stride = stride = max(1, batch.n_rows // sample_size)
        self._sample = self._sampled(self._rows, list(self._aliases.values()), "row_w", stride)
        self._tables = [engine.create("sample", self._sample)] if stride > 1 else []
        self._sample = f"SELECT * FROM {self._tables[0]}" if self._tables else self._sample
        sizes = binning.cluster_sizes(engine, batch.relation, batch.entity, stride=max(1, stride // 10))
        self._clustering = sizes.get(None, 1.0)

    def release(self) -> None:
        self._engine.drop(*self._tables)

    def features(self) -> list[Distribution]:
        columns, tested = self._columns, tested_columns(self._model)
        values = [binning.feature_value(self._engine, each, self._aliases[each.name]) for each in columns]
        by_column = self._cells(
            self._sample, values, [each.is_ordered for each in columns], unit=self._stride
        )
        # A sample cannot tell how many of its rare categories are rare in the whole table too.
        sparse = [
            at for at, each in enumerate(columns) if not each.is_ordered and _singles(by_column[at]) > 0.01
        ]
        if sparse and self._stride > 1:
            rows = self._sampled(self._rows, [self._aliases[columns[at].name] for at in sparse], "row_w", 1)
            exact = self._cells(rows, [values[at] for at in sparse], [False] * len(sparse), unit=1)
            for at, cells in zip(sparse, exact, strict=True):
                by_column[at] = cells
        return [
            self._feature(each, cells, each in tested) for each, cells in zip(columns, by_column, strict=True)
        ]

    def _feature(self, column: Column, cells: Cells, is_tested: bool) -> Distribution:
        is_calendar = column.kind in ("date", "timestamp") or column.part not in (None, "hour")
        if is_calendar and not is_tested:  # That time goes on is no drift.
            cells = _merged(cells, math.inf)
        found = self._distribution("feature", column.name, cells, column.is_ordered)
        return found if column.is_ordered else replace(found, unseen_share=_rounded(_singles(cells)))

    def score(self, held_out: str | None) -> Distribution:
        engine, model = self._engine, self._model
        label = None if model.positive is None else model.classes[model.positive]
        if label is None and model.classes and model.ensemble and not held_out:
            # On its own rows the most probable class is the actual one, but a probability keeps its mean.
            label = model.classes[first_max(model.ensemble.class_weights)]
        score = binning.score_of(engine, model, label)
        if held_out:
            outputs = [f"p{at}" for at in range(len(model.classes))] or ["value"]
            held = self._sampled(held_out, ["y", *outputs], "w", max(1, self._batch.n_rows // 100_000))
            rows = f"SELECT *, y AS actual FROM ({held}) AS held"
        else:
            rows = self._scored()
        (cells,) = self._cells(rows, [score.value], [score.is_number], score.sums)
        whole = _summed(cells)
        mean, std = _moments(whole.scores, whole.score_squares, whole.w, model)
        cells = _merged(cells, _LEAST_SCORE_RANGE * std) if score.is_number else cells
        found = self._distribution("score", label, cells, score.is_number)
        bins = list(found.bins)
        for at, cell in enumerate(cells):
            if cell.known:
                outcome, spread = _moments(cell.outcomes, cell.outcome_squares, cell.known, model)
                bins[at] = bins[at]._replace(outcome=outcome, outcome_std=spread)
        if score.is_number:
            found = replace(found, mean=mean, std=std)
        if held_out and score.is_number and self._has_clumps(cells):
            position = binning.bin_position(engine, found, score.value, score.is_number)
            (counts,) = binning.bin_counts(engine, self._scored(), [position], {})[None]
            shares = {at: _rounded(cell.w / _summed(counts.values()).w) for at, cell in counts.items()}
            bins = [each._replace(fitted_share=shares.get(at, 0.0)) for at, each in enumerate(bins)]
        return replace(found, bins=tuple(bins), is_held_out=bool(held_out))

    def _has_clumps(self, cells: Cells) -> bool:
        """Whether the model may give few scores. Each fold's model puts those clumps elsewhere, so the kept
        model's own are counted too. Out-of-bag scores hide a forest's clumps, which small trees make."""
        trees, whole = self._model.trees, _summed(cells)
        if self._model.ensemble and self._model.ensemble.kind == "forest":
            return sum(tree.n_leaves for tree in trees) <= _FEW_LEAVES * len(trees)
        return bool(whole.n_values < 0.8 * min(whole.n, GREATEST_SAMPLE))

    def _scored(self) -> str:
        model = self._model
        scorer = scorer_for(self._engine, model, f"({self._sample}) AS sampled", self._aliases)
        actual = scorer.actual(self._target) if self._target else "CAST(NULL AS DOUBLE)"
        carry = {"n": "n", "w": "w", "q": "q", "actual": actual, "segment": binning.NO_SEGMENT}
        return scorer.query(carry, prediction=not model.classes, probabilities=bool(model.classes))

    def outcome(self) -> list[Distribution]:
        """On all rows, since a rare class needs them. A number has one bin, with its mean and deviation."""
        model = self._model
        if self._target is None:
            return []
        rows = self._sampled(self._rows, [f"{self._target} AS actual"], "row_w", 1)
        value = binning.feature_value(self._engine, model.target, "actual") if model.classes else None
        sums = {} if model.classes else binning.outcome_sums(model)
        (cells,) = self._cells(rows, [value or "actual * 0e0"], [not value], sums)
        if not (cells := [each for each in cells if each.bin != binning.MISSING and each.w]):
            return []
        found = self._distribution("outcome", None, cells, not value)
        if model.classes:
            return [found]
        mean, std = _moments(cells[0].outcomes, cells[0].outcome_squares, cells[0].w, model)
        return [replace(found, mean=mean, std=std)]

    def _sampled(self, relation: str, columns: Sequence[str], weight: str, stride: int) -> str:
        n_rows = self._batch.n_rows
        sizes = {"stride": stride, "n_rows": n_rows, "n_buckets": min(n_rows, max(2**16, 200 * stride))}
        values = {"relation": relation, "columns": columns or ["0 AS nothing"], "weight": weight}
        return self._engine.render("score/evaluate/sample.sql", **values, **sizes)

    def _cells(
        self,
        rows: str,
        values: Sequence[str],
        are_numbers: Sequence[bool],
        sums: Mapping[str, str] | None = None,
        unit: int = 0,
    ) -> list[Cells]:
        sql = self._engine.render(
            "score/evaluate/distributions.sql",
            rows=rows,
            numbers={at: each for at, each in enumerate(values) if are_numbers[at]},
            categories={at: each for at, each in enumerate(values) if not are_numbers[at]},
            sums=sums or {},
            n_ranges=N_RANGES,
            n_categories=max(N_CATEGORIES, 0 if unit else len(self._model.classes)),
            unit=unit,
        )
        found: list[Cells] = [[] for _ in values]
        if values:
            for record in self._engine.records(sql):
                found[record.f].append(record)
        return [sorted(cells, key=lambda cell: (cell.bin < 0, cell.bin)) for cells in found]

    def _distribution(
        self, subject: Subject, name: str | None, cells: Cells, is_number: bool
    ) -> Distribution:
        whole = _summed(cells)
        if not whole.w:
            raise SqlTreeError("The data has no weight to take the distributions from.")
        known = [cell for cell in cells if cell.bin != binning.MISSING]
        cuts = [_between(low.highest, high.lowest) for low, high in pairwise(known)] if is_number else []
        bins = []
        for at, cell in enumerate(cells):
            shares = _rounded(cell.w / whole.w), _rounded(cell.n / whole.n)
            if cell.bin == binning.MISSING:
                bins.append(Bin("missing", *shares))
            elif is_number:
                bins.append(Bin("range", *shares, upper=cuts[at] if at < len(cuts) else None))
            else:
                bins.append(
                    Bin("other" if cell.category is None else "category", *shares, category=cell.category)
                )
        return Distribution(
            subject, name, tuple(bins), whole.n, _rounded(_effective_rows(cells) / self._clustering)
        )


def _singles(cells: Cells) -> float:
    """Their share is Good and Turing's estimate of the share of unseen categories."""
    return float(
        sum(each.singles for each in cells if each.bin != binning.MISSING) / (_summed(cells).w or 1.0)
    )


def _effective_rows(cells: Cells) -> float:
    """By Kish's rule or, if fewer, by Rao and Scott's, which knows in which bins the heavy rows are."""
    whole, occupied = _summed(cells), [cell for cell in cells if cell.w]
    design = sum(cell.q * (whole.w / cell.w - 2) + cell.w / whole.w * whole.q for cell in occupied)
    return float(whole.w**2 / max(whole.q, design / max(1, len(occupied) - 1)))


def _summed(cells: Iterable[SimpleNamespace]) -> SimpleNamespace:
    first, *others = map(vars, cells)
    kept = ("f", "bin", "segment", "category", "lowest")
    sums = {
        name: each if name in kept else sum((cell[name] or 0 for cell in others), each or 0)
        for name, each in first.items()
    }
    return SimpleNamespace(**sums | {"highest": [first, *others][-1].get("highest")})


def _merged(cells: Cells, width: float) -> Cells:
    """A range takes in those that start less than `width` above its own start."""
    runs: list[Cells] = []
    for cell in cells:
        if runs and cell.bin != binning.MISSING and not cell.lowest - runs[-1][0].lowest >= width:
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return list(map(_summed, runs))


def _between(low: float, high: float) -> float:
    """A short number between two values, so that no row's own value is stored and none lies on the cut."""
    middle = low / 2 + high / 2
    short = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((each for each in short if low < each < high), max(low, -sys.float_info.max))


def _moments(total: float, squares: float, weight: float, model: Model) -> tuple[float, float]:
    """Rounded in proportion to the values, since a mean or a deviation near 0 is all rounding error."""
    centre, mean = binning.centre_of(model), total / weight
    std = binning.moments(total, squares, weight, model)[1]
    size = math.hypot(mean, std)
    if not 0 < size < math.inf:
        return centre + mean, std
    places = -math.floor(math.log10(size))
    return centre + round(mean, places + 8), round(std, places + 5)


def _rounded(value: float) -> float:
    """Without the last digits of a sum, which depend on the order of the rows."""
    return float(f"{value:.9g}")
