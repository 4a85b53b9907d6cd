"""Tells row numbers, ids and names, which a tree can only memorise, from measurements.

Text is judged by how seldom its values recur. A number must be named like an id, since a measurement may well
be unique; or else it must count the rows, which no measurement does by chance.
"""

import re
from collections.abc import Collection, Mapping

from sqltree.data.labels import is_likely_id
from sqltree.data.profile import Profile
from sqltree.data.types.expressions import is_whole
from sqltree.engines.base import Engine, Row
from sqltree.model import Column

NEAR_IDS = ((20, 1.5), (60, 3.0))
"""From so many different values on, a column is nearly an id if they average at most so many rows each."""
COMMON_ROWS = 10
COMMON_SHARE = 0.25
"""A column is no id if values of that many rows or more cover this share, however rare the others are."""
COUNTER_ROWS = 100
COUNTER_DENSITY = 0.5
"""So many different whole numbers that fill this share of their range count rows, perhaps a sample of them.
By the birthday problem, a fifth of as many measurements would repeat another."""

_PANDAS_INDEX = re.compile(r"Unnamed: 0(\.\d+)*|__index_level_\d+__")
_THINGS = (
    "cust(omer)?|client|user|member|account|patient|subject|respondent|participant|employee|passenger|invoice"
    "|student|person|applicant|application|policy|contract|order|transaction|booking|listing"
)
_ID_NAME = re.compile(
    rf"({_THINGS}|loan|claim|record|case)(id|no|nr|num|number|key)|"
    r"(.* )?(id|ids|[cefprstu]id|uuid|guid|pk|key|identifier|serial|ticket|rowid|rownum|rownames?)|id .*"
    r"|(.* )?(no|nr|nbr|num|number|#)"
    r"|(row )?(index|idx)|row( names?)?|level 0|.*(编号|序号|編號|番号)"
)
_COUNTER_NAME = re.compile(
    r".*(id|no|nr|num|number|nummer|key|code|ref)|seq(uence)?|obs(ervation)?|case|record|line|unnamed \d+"
    rf"|{_THINGS}|sample|entry|sku|sn|sl|sr"
)
"""Names that a measurement may have too, such as `paid`. They mark an id if its values count the rows."""
_TIME_NAME = re.compile(r"(.* )?(hour|day|week|month|quarter|year|period) ?(id|key|no|nr|nbr|num|number|#)")
"""A count of weeks is a measurement, though its name ends as an id's does."""
_MADE_UP_NAMES = ("X", "...1", "_c0", "column0")
"""What R, Spark and DuckDB call a first column that has no name."""


def is_pandas_index(name: str, sql_type: str) -> bool:
    """Whether it is an index that pandas saved under a made-up name. Dates and floats are measurements."""
    return _PANDAS_INDEX.fullmatch(name) is not None and (is_whole(sql_type) or sql_type == "VARCHAR")


def name_in_words(name: str) -> str:
    """`customer id`, for CustomerID or customer_id."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name))).lower()


def find_ids(
    engine: Engine, relation: str, features: Mapping[str, Column], suspects: Collection[str], found: Profile
) -> dict[str, str]:
    """The ids among the `suspects`, by their generated names, each with its reason. A lone counter stays."""
    columns = {key: column for key, column in features.items() if column.name in suspects}
    reasons = {key: _id_reason(engine, relation, key, column, found) for key, column in columns.items()}
    ids = {key: reason for key, reason in reasons.items() if reason}
    counters = {
        key: "a counter of the rows, from {:,.0f} to {:,.0f}".format(*found.range_of(key))
        for key, column in columns.items()
        if key not in ids and column.kind == "numeric" and _is_counter(engine, relation, key, found)
    }
    return ids | counters if len(ids) + len(counters) < len(features) else ids


def _is_counter(engine: Engine, relation: str, key: str, found: Profile) -> bool:
    n_known, (least, greatest) = found.n_rows - found.n_missing(key), found.range_of(key)
    width = greatest - least + 1
    if n_known < COUNTER_ROWS or not COUNTER_DENSITY * width <= n_known <= 1.1 * width:
        return False
    n_values, _, are_whole = _recurrence(engine, relation, key, is_number=True)
    return bool(are_whole) and is_likely_id(n_values, n_known)


def _recurrence(engine: Engine, relation: str, key: str, is_number: bool) -> Row:
    return engine.run(
        "data/recurrence.sql", relation=relation, name=key, common=COMMON_ROWS, is_number=is_number
    )[0]


def _id_reason(engine: Engine, relation: str, key: str, column: Column, found: Profile) -> str | None:
    words = name_in_words(column.name)
    is_named = _ID_NAME.fullmatch(words) is not None
    n_known = found.n_rows - column.n_missing
    if column.kind == "numeric":
        may_be_id = is_named or column.name in _MADE_UP_NAMES or _COUNTER_NAME.fullmatch(words) is not None
        may_be_id = may_be_id and not _TIME_NAME.fullmatch(words)
    else:
        may_be_id = column.sql_type == "VARCHAR" and not column.is_ordered
        may_be_id = may_be_id and 2 * found.about_distinct(key) * NEAR_IDS[-1][1] >= n_known
    if not may_be_id or n_known < 3:
        return None

    n_values, n_common, are_whole = _recurrence(engine, relation, key, column.is_ordered)
    is_unique = is_likely_id(n_values, n_known) or (is_named and n_values == n_known)
    is_near = n_common < COMMON_SHARE * n_known and any(
        n_values >= least and n_known <= rows * n_values for least, rows in NEAR_IDS
    )
    if column.is_ordered:
        least, greatest = found.range_of(key)
        if not are_whole or not (is_named or (is_unique and n_values > 0.9 * (greatest - least + 1))):
            return None
    if not (is_unique or is_near):
        return None
    what = "a likely id" if is_unique else "nearly an id"
    return f"{what}, with {n_values:,} different values in {n_known:,} rows"
