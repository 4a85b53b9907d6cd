"""A model as one CASE expression, in which no tree nests deeply.

At each split one branch, the spine, is not nested: its tests go on as further WHENs of the same CASE, which
only the rows that took no other branch reach. With the deepest branch as spine, a tree of n leaves nests at
most log2(n) deep. While there is depth to spare, the spine is instead the branch whose test would be longest.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from sqltree.model import Model, Node
from sqltree.score.compile.comments import leaf_comment
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.routes import Branch, Split, Stop, splits

INDENT = "  "
PORTABLE_NESTING = 10
"""The depth of CASE that every engine takes."""


def case(
    model: Model,
    conditions: Conditions,
    answer: Callable[[Stop], str],
    *,
    halt: bool = False,
    about: int | None = None,
    reserved: int = 0,
) -> str:
    """The `answer` of the stop that a row reaches. Plain SQL comments on each, for the class `about`.

    `reserved` is how deeply the answers nest CASE themselves.
    """
    start, all_splits = splits(model, halt=halt)

    def commented(stop: Stop) -> str:
        if not conditions.dialect.is_plain:
            return answer(stop)
        # A comment to the end of the line would swallow what follows the whole expression.
        comment = " /* {} */" if stop is start else "  -- {}"
        return answer(stop) + comment.format(leaf_comment(model, stop, about))

    if isinstance(start, Stop):
        return commented(start)
    return "\n".join(_Writer(conditions, commented, all_splits, reserved).case(start, 1))


def merged_cases(
    model: Model, conditions: Conditions, answers: Iterable[Callable[[Node], str]], reserved: int = 0
) -> Iterator[str]:
    """For each of `answers`, a CASE on one line, without the splits whose branches all answer alike."""
    start, all_splits = splits(model)
    for answer in answers:
        kept: dict[Split, Split | Stop] = {}
        left: list[Split] = []
        for split in all_splits:
            targets = [to if isinstance(to, Stop) else kept[to] for _, to in split.branches]
            if len({answer(to.node) if isinstance(to, Stop) else to for to in targets}) == 1:
                kept[split] = targets[0]
            else:
                left.append(
                    Split(
                        [Branch(old.constraint, to) for old, to in zip(split.branches, targets, strict=True)]
                    )
                )
                kept[split] = left[-1]
        top = start if isinstance(start, Stop) else kept[start]
        if isinstance(top, Stop):
            yield answer(top.node)
        else:
            writer = _Writer(conditions, partial(_at_node, answer), left, reserved)
            yield " ".join(line.lstrip() for line in writer.case(top, 1))


def _at_node(answer: Callable[[Node], str], stop: Stop) -> str:
    return answer(stop.node)


class _Writer:
    """Recurses only where it nests."""

    def __init__(
        self, conditions: Conditions, answer: Callable[[Stop], str], all_splits: list[Split], reserved: int
    ) -> None:
        self._deepest = conditions.dialect.tuning.max_cases - reserved
        self._conditions = conditions
        self._answer = answer
        self._nesting: dict[Split, int] = {}
        for split in all_splits:
            *_, second, deepest = sorted([0, *map(self._depth, split.branches)])
            self._nesting[split] = max(deepest, second + 1)

    def _depth(self, branch: Branch) -> int:
        """The least nesting that a branch can do with."""
        return self._nesting[branch.to] if isinstance(branch.to, Split) else 0

    def _spine(self, split: Split, level: int) -> Branch:
        def priority(branch: Branch) -> tuple[int, bool, bool]:
            constraint = branch.constraint
            excess = max(0, level + self._depth(branch) - PORTABLE_NESTING) if self._depth(branch) else 0
            return excess, bool(constraint.excluded), constraint.missing and constraint.known

        return max(reversed(split.branches), key=priority)

    def case(self, split: Split, level: int) -> Iterator[str]:
        margin = INDENT * 2 * (level - 1)
        yield f"{margin}CASE"
        for tests, to in self._arms(split, level):
            head = f"{margin}{INDENT}" + (f"WHEN {' AND '.join(tests)} THEN" if tests else "ELSE")
            if isinstance(to, Stop):
                yield f"{head} {self._answer(to)}"
            else:
                yield head
                yield from self.case(to, level + 1)
        yield f"{margin}END"

    def _arms(self, to: Split | Stop, level: int) -> Iterator[tuple[list[str], Split | Stop]]:
        """Where the engine allows no deeper CASE, a branch's own arms are listed, each behind its test."""
        while isinstance(to, Split):
            spine = self._spine(to, level)
            for branch in to.branches:
                if branch is spine:
                    continue
                test = self._conditions.passes(branch.constraint)
                if level < self._deepest:
                    yield [test], branch.to
                else:
                    yield from (([test, *tests], stop) for tests, stop in self._arms(branch.to, level))
            to = spine.to
        yield [], to
