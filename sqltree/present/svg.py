"""The tree as an SVG drawing. It has no style sheet, script or id, so it can sit inside any page."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from typing import NamedTuple

from sqltree.model import Model
from sqltree.present import words
from sqltree.present.colours import Palette
from sqltree.present.layout import centres, condition_lines, text_width, wrapped
from sqltree.present.outline import Item, abridged, outline

MAX_NODES, MAX_DEPTH = 2500, 40
NOTEBOOK_NODES, NOTEBOOK_DEPTH = 45, 5

_MAX_WIDTH = 1250
"""A tree wider than this from the top down is drawn from left to right, if that is narrower."""
_MAX_CENTRED_HEIGHT = 2400
"""A tree taller than this from left to right has its root at the top, where a viewer opens."""
_MARGIN, _PADDING, _BAR, _LEGEND, _BEND = 20, 9, 7, 24, 26


class _Font(NamedTuple):
    size: int
    fill: str
    bold: bool = False

    @property
    def height(self) -> int:
        return self.size + 4

    def width(self, text: str) -> float:
        return text_width(text) * self.size * (1.12 if self.bold else 1)

    def text(self, text: str, x: float, top: float) -> str:
        weight = ' font-weight="bold"' if self.bold else ""
        place = f'x="{x:.1f}" y="{top + self.size:.1f}"'
        return (
            f'<text {place} font-size="{self.size}" fill="{self.fill}"{weight}>{escape(text, False)}</text>'
        )


_TITLE, _STRONG = _Font(16, "#1b2430", bold=True), _Font(14, "#1b2430", bold=True)
_PLAIN, _QUIET = _Font(12, "#1b2430"), _Font(11, "#566170")


@dataclass
class _Card:
    """A node's box: lines above its bar and lines below. `x` and `y` are its top left corner."""

    item: Item
    above: list[tuple[_Font, str]]
    below: list[tuple[_Font, str]]
    width: float = 0.0
    height: float = 0.0
    x: float = 0.0
    y: float = 0.0


def to_svg(model: Model, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
    unabridged = outline(model)
    items = abridged(
        unabridged,
        MAX_NODES if max_nodes is None else max_nodes,
        MAX_DEPTH if max_depth is None else max_depth,
    )
    down, across = ([_card(model, item, sideways) for item in items] for sideways in (False, True))
    breadths = _place(down, False), _place(across, True)
    sideways = breadths[0] > max(_MAX_WIDTH, breadths[1])
    cards, breadth = (across, breadths[1]) if sideways else (down, breadths[0])
    palette = Palette(model)

    note = words.summary(model)
    if len(items) < len(unabridged):
        note += f"; {len(items):,} of {len(unabridged):,} nodes shown"
    heading = [*((_TITLE, line) for line in wrapped(words.title(model), 40, 3)), (_QUIET, note)]
    heading += [(_QUIET, line) for text in words.notes(model) for line in wrapped(text, 80, 3)]
    inner = max(breadth, *(font.width(text) for font, text in heading), 300)
    parts, top = _lines(heading, _MARGIN, _MARGIN - 4)
    legend, top = _legend(palette, top + 8, min(inner, _MAX_WIDTH))
    left = _MARGIN + (0 if sideways else (inner - breadth) / 2)
    width, height = round(inner + 2 * _MARGIN), round(top + max(c.y + c.height for c in cards) + _MARGIN)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
            'xml:space="preserve" role="img">',
            f"<title>{escape(words.title(model))}: {escape(note)}</title>",
            f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="10" fill="#ffffff" '
            'stroke="#dde2e8"/>',
            *parts,
            *legend,
            f'<g transform="translate({left:.1f} {top:.1f})" text-anchor="middle">',
            *(edge for card in cards for edge in _edges(card, cards, palette, sideways)),
            *(_box(model, card, palette) for card in cards),
            "</g>",
            "</svg>",
        ]
    )


def notebook_svg(model: Model) -> str:
    """The heaviest part of the tree, small enough to read in a notebook's cell."""
    fits = sum(len(tree.nodes) for tree in model.trees) < NOTEBOOK_NODES
    return to_svg(model, max_nodes=NOTEBOOK_NODES, max_depth=None if fits else NOTEBOOK_DEPTH)


def _card(model: Model, item: Item, sideways: bool) -> _Card:
    above = [(_PLAIN, line) for line in condition_lines(words.condition(item), narrow=not sideways)]
    if item.column is None:
        above += [(_STRONG, line) for line in wrapped(words.prediction(model, item.node), 14, 3)]
    below = [(_QUIET, text) for text in (*words.caption(model, item), words.more(item)) if text]
    lines = above + below
    width = max(64, *(font.width(text) for font, text in lines)) + 2 * _PADDING
    return _Card(item, above, below, width, sum(font.height for font, _ in lines) + _BAR + 2 * _PADDING + 3)


def _place(cards: list[_Card], sideways: bool) -> float:
    """Sets each card's corner, and returns the width of the tree."""
    extents = [0.0] * (max(card.item.depth for card in cards) + 1)
    for card in cards:
        extents[card.item.depth] = max(extents[card.item.depth], card.width if sideways else card.height)
    starts = [0.0, *accumulate(extent + (60 if sideways else 46) for extent in extents)]
    breadths = [card.height if sideways else card.width for card in cards]
    items, gap = [card.item for card in cards], 10 if sideways else 14
    middles = centres(items, breadths, gap, flush=False)
    if sideways and max(middles) > _MAX_CENTRED_HEIGHT:
        middles = centres(items, breadths, gap, flush=True)
    for card, breadth, middle in zip(cards, breadths, middles, strict=True):
        along, across = starts[card.item.depth], middle - breadth / 2
        if sideways:
            card.x, card.y, card.width = along, across, extents[card.item.depth]
        else:
            card.x, card.y, card.height = across, along, extents[card.item.depth]
    return max(card.x + card.width for card in cards)


def _edges(card: _Card, cards: list[_Card], palette: Palette, sideways: bool) -> Iterator[str]:
    """Bands as wide as their share of the rows, which leave the parent side by side."""
    children = [cards[child] for child in card.item.children]
    total = cards[0].item.node.weight or 1.0
    widths = [22 * child.item.flow / total for child in children]
    ends = list(accumulate(widths))
    for child, width, end in zip(children, widths, ends, strict=True):
        lane = end - width / 2 - ends[-1] / 2
        if sideways:
            x, y = card.x + card.width, card.y + card.height / 2 + lane
            to_x, to_y = child.x, child.y + child.height / 2
            route = _elbow(x, y, to_x, to_y, lane)
        else:
            x, y = card.x + card.width / 2 + lane, card.y + card.height
            to_x, to_y = child.x + child.width / 2, child.y
            route = _curve("C", (x, (y + to_y) / 2), (to_x, (y + to_y) / 2), (to_x, to_y))
        dashes = "" if width else ' stroke-dasharray="4 3"'
        yield (
            f'<path d="M{x:.1f},{y:.1f} {route}" fill="none" stroke="{palette.edge(child.item.node)}" '
            f'stroke-width="{max(width, 1.5):.1f}"{dashes}/>'
        )


def _elbow(x: float, y: float, to_x: float, to_y: float, lane: float) -> str:
    """From left to right. A long edge runs straight between its bends, so that the eye can follow it."""
    middle, bend = (x + to_x) / 2, math.copysign(_BEND, to_y - y)
    if abs(to_y - y) < 4 * _BEND:
        return _curve("C", (middle, y), (middle, to_y), (to_x, to_y))
    turn = middle - lane * bend / _BEND
    out, back = _curve("Q", (turn, y), (turn, y + bend)), _curve("Q", (turn, to_y), (to_x, to_y))
    return f"{out} V{to_y - bend:.1f} {back}"


def _curve(command: str, *points: tuple[float, float]) -> str:
    return command + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _box(model: Model, card: _Card, palette: Palette) -> str:
    item, node = card.item, card.item.node
    is_leaf = item.column is None
    fill = palette.tint(node) if is_leaf and node.weight else "#ffffff"
    dashes = ' stroke-dasharray="4 3"' if item.hidden or not node.weight else ""
    middle, length = card.x + card.width / 2, card.width - 2 * _PADDING
    bar_top = card.y + card.height - _PADDING - sum(font.height for font, _ in card.below) - _BAR - 1
    spare = bar_top - card.y - sum(font.height for font, _ in card.above)
    tip = f"{words.address(model, item)}: {words.condition(item, 100)} → {words.prediction(model, node)}"
    parts = [
        f"<g><title>{escape(tip, False)}</title>",
        f'<rect x="{card.x:.1f}" y="{card.y:.1f}" width="{card.width:.1f}" height="{card.height:.1f}" rx="7" '
        f'fill="{fill}" stroke="{palette.colour(node) if is_leaf else "#aab3bf"}"{dashes}/>',
        *_lines(card.above, middle, card.y + spare / 2 + 1)[0],
        _block(card.x + _PADDING, bar_top, length, _BAR, "#e2e6eb"),
    ]
    x = card.x + _PADDING
    for colour, share in palette.bar(node):
        parts.append(_block(x, bar_top, length * share, _BAR, colour))
        x += length * share
    return "".join([*parts, *_lines(card.below, middle, bar_top + _BAR + 4)[0], "</g>"])


def _legend(palette: Palette, top: float, width: float) -> tuple[list[str], float]:
    """The key to the colours, and where the tree can start below it."""
    parts, x = [], 0.0
    for colour, label in palette.legend(_LEGEND):
        first, *rest = wrapped(label, 20)
        text = first + ("…" if rest else "")
        if x and x + _PLAIN.width(text) + 16 > width:
            x, top = 0.0, top + 18
        parts += [_block(_MARGIN + x, top + 3, 10, 10, colour), _PLAIN.text(text, _MARGIN + x + 15, top)]
        x += _PLAIN.width(text) + 28
    return parts, top + 32


def _lines(lines: list[tuple[_Font, str]], x: float, top: float) -> tuple[list[str], float]:
    """Lines one under another, and where they end."""
    tops = list(accumulate((font.height for font, _ in lines), initial=top))
    return [font.text(text, x, y) for (font, text), y in zip(lines, tops, strict=False)], tops[-1]


def _block(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{fill}"/>'
