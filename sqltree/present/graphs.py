"""The tree in the languages of Graphviz and Mermaid: a split names its column, and an edge the values."""

import re

from sqltree.model import Model
from sqltree.model.rules import plain
from sqltree.model.segments import REWEIGHTED
from sqltree.present import words
from sqltree.present.colours import Palette
from sqltree.present.layout import wrapped
from sqltree.present.outline import Item, abridged, outline

MERMAID_NODES, MERMAID_CHARACTERS, MERMAID_DEPTH = 500, 50_000, 40
"""Mermaid refuses more than 500 edges or 50,000 characters, unless the page that runs it allows more."""

_MERMAID_SYNTAX = re.compile(
    r"""[^\w .,'()=%-]                          # anything that Mermaid, Markdown or HTML might act on
    | %(?=%)                                    # a comment or directive
    | (?<![^\W_])_ | _(?![^\W_])                # emphasis
    | -(?!\w) | \.(?!\w) | (?<=\d)\)(?=\ |$)    # the start of a list
    | ^\  | \ (?=\ ) | (?<=direction)\          # spaces that would be lost, or complete a keyword
    """,
    re.VERBOSE,
)
_MERMAID_LATE_SYNTAX = re.compile(r"(?<=\\)(?=n)|(?<=\$)(?=\$)|(?<=:)(?=fa-)")
"""Line breaks, formulas and icons, which Mermaid finds even in entities. An invisible joiner parts them."""


def to_dot(model: Model, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
    items, palette = abridged(outline(model), max_nodes, max_depth), Palette(model)
    lines = [
        "digraph tree {",
        '  node [shape=box, style="rounded,filled", fillcolor=white, color="#aab3bf", fontname=Helvetica];',
        '  edge [arrowhead=none, color="#aab3bf", fontname=Helvetica, fontsize=12];',
    ]
    if words.is_reweighted(model):
        lines.append(f"  graph [label={_dot_label(wrapped(REWEIGHTED, 60, 4))}, fontname=Helvetica];")
    for at, item in enumerate(items):
        paint = f', fillcolor="{palette.tint(item.node)}", color="{palette.colour(item.node)}"'
        lines.append(f"  n{at} [label={_dot_label(_label(model, item))}{'' if item.column else paint}];")
        if item.parent is not None:
            width = 1 + 7 * item.flow / (items[0].node.weight or 1.0)
            label = _dot_label([f" {line} " for line in wrapped(words.branch(item))])
            lines.append(f"  n{item.parent} -> n{at} [label={label}, penwidth={width:.1f}];")
    return "\n".join([*lines, "}"])


def to_mermaid(model: Model, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
    """Without `max_nodes`, as much of the tree as Mermaid draws with its default settings."""
    items = outline(model)
    budget = MERMAID_NODES if max_nodes is None else max_nodes
    while True:
        text = _flowchart(model, abridged(items, budget, MERMAID_DEPTH if max_depth is None else max_depth))
        if max_nodes is not None or len(text.encode("utf-16-le")) // 2 < MERMAID_CHARACTERS:
            return text
        budget = budget * 4 // 5


def _flowchart(model: Model, items: list[Item]) -> str:
    palette, lines = Palette(model), ["flowchart TD"]
    painted: dict[str, list[str]] = {}
    for at, item in enumerate(items):
        label = _mermaid_label(_label(model, item))
        box = f"n{at}[{label}]" if item.column else f"n{at}({label})"
        if item.parent is None:
            lines.append(box)
        else:
            lines.append(f"n{item.parent} -->|{_mermaid_label(wrapped(words.branch(item)))}| {box}")
        if item.column is None:
            paint = f"fill:{palette.tint(item.node)},stroke:{palette.colour(item.node)},color:#1b2430"
            painted.setdefault(paint, []).append(f"n{at}")
    if words.is_reweighted(model):
        lines.append(f"note[{_mermaid_label(wrapped(REWEIGHTED, 30, 8))}]")
    for at, (paint, names) in enumerate(painted.items()):
        lines += [f"classDef c{at} {paint}", f"class {','.join(names)} c{at}"]
    return "\n  ".join(lines)


def _label(model: Model, item: Item) -> list[str]:
    name = plain(item.column.name) if item.column else words.prediction(model, item.node)
    return [*wrapped(name), *filter(None, (*words.caption(model, item), words.more(item)))]


def _dot_label(lines: list[str]) -> str:
    """Graphviz reads backslash escapes, such as `\\N`, and HTML entities even in a quoted label."""
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def _mermaid_label(lines: list[str]) -> str:
    def entity(match: re.Match[str]) -> str:
        return "#nbsp;" if match[0] == " " else f"#{ord(match[0])};"

    parted = (_MERMAID_LATE_SYNTAX.sub("\u2060", line) for line in lines)
    return '"' + "<br>".join(_MERMAID_SYNTAX.sub(entity, line) for line in parted) + '"'
