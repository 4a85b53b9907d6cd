"""A row's value of a feature in words, such as `income = 42000`. Every dialect gives the same text."""

import math
from statistics import median

from sqltree.model import Column, Model
from sqltree.model.rules import Constraint, category_text, plain
from sqltree.score.compile.bindings import case_when
from sqltree.score.compile.conditions import Conditions
from sqltree.sql.dialects.base import is_integer

_DIGITS, _LEAST_PLACES = 6, 2
"""A number is rounded to the place that gives the model's thresholds so many digits, but to no fewer."""


def value_in_words(model: Model, conditions: Conditions, column: Column, name: str) -> str:
    """An expression for the text. `name` is what the column is called in it."""
    dialect, value, name = conditions.dialect, conditions.refer(column), plain(name)
    text = dialect.text
    tests, answers = [conditions.missing(column)], [text(f"{name} is missing")]
    if column.kind == "numeric":
        places = _places(model, column)
        # Engines agree on 15 digits, and round alike only if the rounding is written out.
        scale, half = dialect.factor(10.0**places), dialect.factor(0.5)
        tests.append(f"abs({value}) < {dialect.factor(10.0 ** (15 - places))}")
        shown = [dialect.decimal_text.format(f"floor({value} * {scale} + {half}) / {scale}", places)]
        shown.append(dialect.as_text.format(value))
        answers += [dialect.concat([text(f"{name} = "), each]) for each in shown]
    elif column.is_ordered:
        verb = "is on" if column.kind == "timestamp" else "="
        answers.append(dialect.concat([text(f"{name} {verb} "), dialect.moment_text(column, value)]))
    else:
        is_open = column.sql_type == "VARCHAR" or is_integer(column)
        known = dict.fromkeys((*column.categories, *model.named_categories.get(column, ())))
        listed = conditions.other_spellings(column) if is_open else known
        for category in listed:
            tests.append(conditions.passes(Constraint(column, allowed=(category,))))
            answers.append(text(f"{name} = {category_text(column, category)}"))
        quote = "'" if column.sql_type == "VARCHAR" else ""
        own = dialect.concat([text(f"{name} = {quote}"), dialect.as_text.format(value), text(quote)])
        answers.append(own if is_open else text(f"{name} is unseen"))
    return case_when(tests, answers)


def _places(model: Model, column: Column) -> int:
    sizes = [
        abs(float(node.threshold))
        for tree in model.trees
        for node in tree.nodes
        if node.threshold and model.features[node.feature or 0].name == column.name
    ]
    typical = median([size for size in sizes if 1e-30 < size < math.inf] or [1.0])
    return min(20, max(_LEAST_PLACES, _DIGITS - 1 - math.floor(math.log10(typical))))
