"""An imported model's features and target as columns."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from sqltree.data.specs import NULL_VALUES
from sqltree.errors import SqlTreeError
from sqltree.importing.files import require
from sqltree.importing.foreign import Feature, Test, refusal
from sqltree.model import Column
from sqltree.model.notation import Notation


def labelled(name: str, labels: Sequence[Any], what: str) -> tuple[Column, tuple[str, ...]]:
    """A column for these classes or categories, and their texts in it."""
    if all(isinstance(each, bool | np.bool_) for each in labels):
        sql_type, texts = "BOOLEAN", [str(each).lower() for each in labels]
    elif all(isinstance(each, Integral) and -(2**63) <= int(each) < 2**63 for each in labels):
        sql_type, texts = "BIGINT", [str(int(each)) for each in labels]
    elif all(isinstance(each, Real) for each in labels):
        sql_type, texts = "DOUBLE", [repr(float(each)) for each in labels]
    elif all(isinstance(each, str) for each in labels):
        sql_type, texts = "VARCHAR", list(map(str, labels))
    else:
        types = " and ".join(sorted({type(each).__name__ for each in labels}))
        raise refusal(f"the {what} of {name!r}", f"they must be all text or all numbers, and are {types}.")
    if len(set(texts)) < len(texts):
        raise SqlTreeError(f"The {what} of {name!r} must differ, and one is listed twice.")
    return Column(name, "categorical", sql_type), tuple(texts)


def feature_column(feature: Feature, tests: Sequence[Test]) -> tuple[Column, dict[int, str]]:
    """With the text of each code, if it is categorical. One that the library split as a number is ordinal."""
    codes = sorted({*feature.known_codes, *(code for test in tests for code in test.codes or ())})
    has_cuts = any(test.codes is None for test in tests)
    require(all(code >= 0 for code in codes), f"{feature.name!r} has a negative category")
    if feature.categories is not None:
        if codes and codes[-1] >= len(feature.categories):
            raise SqlTreeError(
                f"The model knows {codes[-1] + 1:,} categories of {feature.name!r}, and has the names of "
                f"{len(feature.categories):,}. Give them all in `categories`."
            )
        column, texts = labelled(feature.name, feature.categories, "categories")
        codes = list(range(len(texts)))
    elif codes or any(test.codes is not None for test in tests):
        require(not has_cuts, f"{feature.name!r} is split both as a number and by category")
        column, texts = Column(feature.name, "categorical", "BIGINT"), tuple(map(str, codes))
    else:
        cuts = [test.cut for test in tests if test.cut is not None and test.cut < math.inf]
        may_be_boolean = bool(tests) and all(-1e-30 < cut < 1 for cut in cuts)
        notation = Notation(missing_range=feature.missing_range, may_be_boolean=may_be_boolean)
        return Column(feature.name, "numeric", "DOUBLE", notation=notation), {}
    is_ordinal = has_cuts and column.sql_type != "BOOLEAN"
    notation = _as_pandas_reads(texts) if column.sql_type == "VARCHAR" else Notation()
    column = replace(column, categories=texts, is_ordinal=is_ordinal, notation=notation)
    return column, dict(zip(codes, texts, strict=True))


def _as_pandas_reads(categories: Sequence[str]) -> Notation:
    """A CSV file must score as its DataFrame does. pandas keeps outer spaces, and takes None for missing."""
    trimmed = Counter(each.strip() for each in categories)
    padded = [each for each in categories if each != each.strip() != "" and trimmed[each.strip()] == 1]
    return Notation(
        null_values=tuple(word for word in (*NULL_VALUES, "None") if word not in trimmed),
        spellings=tuple(text for each in padded for text in (each.strip(), each)),
    )
