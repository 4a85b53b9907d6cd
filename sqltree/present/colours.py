"""A colour for each class, or a shade for each mean."""

import colorsys

from sqltree.model import Model, Node
from sqltree.model.members import adds_to
from sqltree.model.rules import plain
from sqltree.present import words

# The first seven are Okabe and Ito's, which people with a colour vision deficiency can tell apart.
_CLASS_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#f0e442",
    "#6b5ca5",
    "#8c6d4f",
)
_LOW, _HIGH = "#e69f00", "#0072b2"
_MIDDLE = "#98a2b0"
_GOLDEN_ANGLE = 0.381966
"""As a share of the circle. Hues that are this far apart stay distinct however many there are."""


def class_colour(position: int) -> str:
    if position < len(_CLASS_COLOURS):
        return _CLASS_COLOURS[position]
    channels = colorsys.hls_to_rgb(position * _GOLDEN_ANGLE % 1, 0.38 + position % 3 * 0.11, 0.55)
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in channels)


def mixed(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


class Palette:
    def __init__(self, model: Model) -> None:
        self._model = model
        means = [node.value for tree in model.trees for node in tree.nodes if node.value is not None]
        self._low, self._high = min(means, default=0.0), max(means, default=0.0)

    def legend(self, limit: int) -> list[tuple[str, str]]:
        """Colours and what they stand for."""
        model = self._model
        if not model.classes:
            ends = ((_LOW, "lowest", self._low), (_HIGH, "highest", self._high))
            what = "addition" if adds_to(model) else "mean"
            return [(colour, f"{end} {what}, {words.mean(model, value)}") for colour, end, value in ends]
        rest = [("none", f"… {len(model.classes) - limit:,} more")] if len(model.classes) > limit else []
        return [(class_colour(at), plain(label)) for at, label in enumerate(model.classes[:limit])] + rest

    def colour(self, node: Node) -> str:
        if node.label is not None:
            return class_colour(node.label)
        scaled = self._scaled(node)
        return mixed(_MIDDLE, _HIGH if scaled > 0.5 else _LOW, abs(2 * scaled - 1))

    def tint(self, node: Node) -> str:
        """A fill that dark text can be read on."""
        return mixed("#ffffff", self.colour(node), 0.16)

    def edge(self, node: Node) -> str:
        return mixed("#ffffff", self.colour(node), 0.62)

    def bar(self, node: Node) -> list[tuple[str, float]]:
        """Colours and their shares of a bar: the classes, or the mean's place among all means."""
        if node.label is None:
            return [(self.colour(node), 0.03 + 0.97 * self._scaled(node))]
        shares = enumerate(node.probabilities if node.weight else ())
        return [(class_colour(position), share) for position, share in shares if share >= 0.001]

    def _scaled(self, node: Node) -> float:
        """The node's mean, min-max scaled over all nodes."""
        assert node.value is not None
        return (node.value - self._low) / (self._high - self._low) if self._high > self._low else 0.5
