"""A model, or a tree's rules, for a terminal."""

from collections import deque
from collections.abc import Iterator

from rich.text import Text

from sqltree.model import Model
from sqltree.model.segments import REWEIGHTED, best_first
from sqltree.present import segments, words
from sqltree.present.held_out import held_out_line
from sqltree.present.outline import Item, abridged, item_rules, outline, tree_of
from sqltree.present.summary import Piece, summary_pieces

PRINTED_NODES = 39
"""The nodes that a tree prints by default. With its best segments, they fill about 60 lines."""
MAX_INDENTS = 16
"""Levels of indentation, after which a subtree continues in a block of its own, to keep lines short."""

_CLASS_STYLES = ("cyan", "yellow", "green", "magenta", "blue", "red")


def to_text(model: Model, max_nodes: int | None = PRINTED_NODES, max_depth: int | None = None) -> str:
    """The limits keep a tree's heaviest part."""
    return "".join(text for text, _ in _pieces(model, max_nodes, max_depth))


def to_rich(model: Model, max_nodes: int | None = PRINTED_NODES, max_depth: int | None = None) -> Text:
    """`to_text` in colour. It is put together from pieces, so no text of a user's is read as markup."""
    return Text.assemble(*_pieces(model, max_nodes, max_depth))


def rules_text(model: Model) -> str:
    """A line for each leaf, with every category in full. Within each tree the best is first."""
    items = outline(model)
    leaves = [pair for pair in zip(items, item_rules(model, items), strict=True) if pair[0].column is None]

    def sort_key(item: Item) -> tuple[float, ...]:
        return item.tree_id or len(model.trees), *best_first(model, tree_of(model, item), item.node)

    lines = []
    for item, rule in sorted(leaves, key=lambda leaf: sort_key(leaf[0])):
        figures = words.support(model, item)
        if rule.lift is not None and model.positive is None:
            figures += f", lift {words.figure(rule.lift, 3)}"
        lines.append(f"{rule.text} → {words.prediction(model, item.node)}  ({figures})")
    if words.is_reweighted(model):
        lines += ["", REWEIGHTED]
    return "\n".join(lines)


def _pieces(model: Model, max_nodes: int | None, max_depth: int | None) -> Iterator[Piece]:
    if model.ensemble is not None:
        yield from summary_pieces(model)
        return
    unabridged = outline(model)
    items = abridged(unabridged, max_nodes, max_depth)
    yield words.title(model), "bold"
    yield f": {words.summary(model)}\n", ""
    yield from ((f"{note}\n", "") for note in words.notes(model))
    if model.held_out or model.imported_from or _held_nothing_out(model):
        yield f"{held_out_line(model)}\n", ""
    yield from _line(model, items[0])
    blocks = deque([items[0]])
    while blocks:
        top = blocks.popleft()
        if top.parent is not None:
            yield f"\n\n{words.address(model, top)}: {words.condition(top)}", "bold"
        pending = _branches(items, top, "")
        while pending:
            item, indent, is_last = pending.pop()
            yield f"\n{indent}{'└── ' if is_last else '├── '}", "dim"
            yield from _line(model, item)
            if item.children and item.depth - top.depth == MAX_INDENTS:
                yield f"  continued at {words.address(model, item)}", "italic"
                blocks.append(item)
            else:
                pending += _branches(items, item, indent + ("    " if is_last else "│   "))
    if len(items) < len(unabridged):
        yield (
            f"\nThese are {len(items):,} of {len(unabridged):,} nodes. to_text() or sqltree show gives all.",
            "italic",
        )
    if model.positive is not None:
        if lines := segments.table(model, unabridged, item_rules(model, unabridged)):
            yield (
                f"\n\nSegments, best first, by a lower bound on their rate of {words.positive(model)}",
                "bold",
            )
            yield f"\n{lines[0]}\n", "dim"
            yield "\n".join(lines[1:]), ""
    elif len(items) < len(unabridged):
        paths = item_rules(model, unabridged)
        yield f"\n\nThe {'surest' if model.classes else 'highest'} segments", "bold"
        for at in segments.ranked(model, unabridged)[: segments.N_TOP]:
            prediction, support = (
                words.prediction(model, unabridged[at].node),
                words.support(model, unabridged[at]),
            )
            yield f"\n{paths[at].words(words.LISTED)} → {prediction}  ({support})", ""


def _branches(items: list[Item], item: Item, indent: str) -> list[tuple[Item, str, bool]]:
    return [(items[child], indent, child == item.children[-1]) for child in reversed(item.children)]


def _held_nothing_out(model: Model) -> bool:
    """A refitted tree, or one of an earlier format, has no figures although held-out rows pruned it."""
    options = model.options
    is_judged = options.get("pruning_judge") or options.get("validation") is not None
    return "prune" in options and not (is_judged or options.get("ensemble"))


def _line(model: Model, item: Item) -> Iterator[Piece]:
    node = item.node
    yield words.condition(item), ""
    if item.column is None:
        yield " → ", "dim"
        yield words.prediction(model, node), f"bold {_CLASS_STYLES[(node.label or 0) % len(_CLASS_STYLES)]}"
    yield f"  ({words.support(model, item)})", "dim"
    if item.hidden:
        yield f"  {words.more(item)}", "italic"
