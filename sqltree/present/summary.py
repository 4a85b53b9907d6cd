"""An ensemble for a terminal: what it is, how well it did on held-out rows, and what it relies on."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from sqltree.model import Model
from sqltree.model.ensemble import CurvePoint, EnsembleData
from sqltree.model.importance import importance
from sqltree.model.rules import plain
from sqltree.model.segments import REWEIGHTED
from sqltree.present.held_out import held_out_line, loss_name
from sqltree.present.words import counted, figure, percent, rate_note, threshold_note

Piece = tuple[str, str]
"""Text and its Rich style."""

POINTS = 10
"""About how many rounds of the learning curve are shown."""
FEATURES = 10
_BAR = 30


def summary_pieces(model: Model) -> Iterator[Piece]:
    ensemble = model.ensemble
    assert ensemble is not None
    yield plain(model.target.name), "bold"
    yield "\n".join([f": {_size(model, ensemble)}", *_notes(model, ensemble)]), ""
    if ensemble.curve:
        yield from _curve(model, ensemble)
    yield from _importance(model)


def _size(model: Model, ensemble: EnsembleData) -> str:
    n_trees, n_rounds = len(model.trees), model.trees[-1].round or 0
    trees = counted(n_trees, "tree") + (f" in {counted(n_rounds, 'round')}" if n_rounds != n_trees else "")
    leaves = counted(sum(tree.n_leaves for tree in model.trees), "leaf", "leaves")
    kind = f"{model.task} forest" if ensemble.kind == "forest" else f"boosted {model.task}"
    return f"{kind}, {trees}, {leaves}, depth {max(tree.depth for tree in model.trees):,}"


def _notes(model: Model, ensemble: EnsembleData) -> Iterator[str]:
    if model.positive is not None:
        yield f"Positive class: {plain(model.classes[model.positive])}."
    if model.threshold is not None:
        yield threshold_note(model)
    if model.costs is not None:
        yield "The class of least expected cost is predicted."
    if model.options.get("class_weight"):
        yield REWEIGHTED
    if ensemble.loss in ("quantile", "absolute_error"):
        yield f"It predicts the {model.options.get('quantile') or 0.5} quantile."
    if model.exposure:
        yield rate_note(model)
    if signs := model.options.get("monotonic"):
        ways = (f"{'rises' if sign > 0 else 'falls'} with {plain(name)}" for name, sign in signs.items())
        named = model.options.get("monotonic_class")
        subject = "the prediction" if named is None else f"the probability of {plain(named)}"
        yield f"Monotonic: {subject} {', '.join(ways)}."
    yield held_out_line(model)


def _curve(model: Model, ensemble: EnsembleData) -> Iterator[Piece]:
    kept, unit = model.trees[-1].round or 0, "trees" if ensemble.kind == "forest" else "rounds"
    points = _thinned(ensemble.curve, kept)
    yield f"\n\nLearning curve: held-out {loss_name(plain(ensemble.loss))} by {unit}", "bold"
    labels, losses = [f"{each.round:,}" for each in points], [each.held_out_loss for each in points]
    labels = [label.rjust(len(labels[-1])) for label in labels]
    for point, line in zip(points, _bars(labels, losses, list(map(figure, losses))), strict=True):
        yield from line
        if point.round == kept < points[-1].round:
            yield "  kept up to here", "italic"


def _thinned(curve: Sequence[CurvePoint], kept: int) -> list[CurvePoint]:
    """Closer together at the start, where the loss falls fastest."""
    places = {round((len(curve) - 1) * (step / (POINTS - 1)) ** 2) for step in range(POINTS)}
    is_short = len(curve) <= POINTS
    return [point for at, point in enumerate(curve) if is_short or at in places or point.round == kept]


def _importance(model: Model) -> Iterator[Piece]:
    shares = zip(model.features, importance(model), strict=True)
    used = sorted(
        ((plain(column.name), share) for column, share in shares if share), key=lambda each: -each[1]
    )
    if not used:
        return
    yield f"\n\nImportance{' on training rows' if model.importances is None else ''}", "bold"
    names, sizes = zip(*used[:FEATURES], strict=True)
    for line in _bars(names, sizes, list(map(percent, sizes))):
        yield from line
    if rest := used[FEATURES:]:
        yield f"\n{counted(len(rest), 'more feature')}: {percent(sum(share for _, share in rest))}", "dim"


def _bars(labels: Sequence[str], sizes: Sequence[float], texts: Sequence[str]) -> Iterator[list[Piece]]:
    """Bars start from the least size where one is negative, as a Poisson loss can be, and else from 0."""
    low, high = min(0, *sizes), max(sizes)
    label_width, text_width = max(map(cell_len, labels)), max(map(len, texts))
    for label, size, text in zip(labels, sizes, texts, strict=True):
        length = round(_BAR * (size - low) / (high - low)) if 0 < high - low < float("inf") else 0
        line = f"\n{label}{' ' * (label_width - cell_len(label))}  {text:>{text_width}}"
        yield [(line, ""), (f"  {'█' * length}".rstrip(), "cyan")]
