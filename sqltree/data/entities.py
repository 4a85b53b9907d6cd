"""Finds the key of a table that has several rows for each customer, patient or other entity.

Such a key must not be a feature, and its rows must be held out together, or a model would be judged on
entities that it has memorised. A category such as a postcode repeats too, but new rows share its values, so
the two are told apart by the column's name and by what its values look like.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from sqltree.data.ids import name_in_words
from sqltree.data.profile import Profile
from sqltree.engines.base import Engine
from sqltree.model import Column

FEWEST_PEOPLE = 10
FEWEST_KEYS = 50
"""With fewer values, a column such as `region_id` is a category, unless it is named after people."""
LEAST_REPEATED = 0.05
"""The share of the rows that must have their key in common with another row."""

_NEARLY_ALL = 0.9
_MOST_ATTRIBUTES = 30

_PEOPLE = (
    "cust(omer)?|client|user|member|account|acct|patient|subj(ect)?|respondent|participant|employee|emp"
    "|passenger|student|person|pers|applicant|borrower|household|hh|policy(holder)?|subscriber|donor|player"
    "|driver|visitor"
)
_DOCUMENTS = "loan|claim|case|contract|order|invoice|application|booking|session|device|card"
_SUFFIX = "id|no|nr|nbr|num|number|#|key|code|ref|name|hash"
_PERSON_NAME = re.compile(
    rf"(.* )?({_PEOPLE}) ?({_SUFFIX})|id ({_PEOPLE})|{_PEOPLE}|id|pid|nr|idcode|ssn"
    r"|(.* )?(e ?mail|phone|mobile)( address| number| no)?|.*(客户|用户|会员).*(编号|号|id)"
)
_KEY_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|guid|key|identifier|serial|ticket)|id .*|({_DOCUMENTS}) ?({_SUFFIX})|.*(编号|編號)"
)
_CATEGORY_NAME = re.compile(
    r"(.* )?(zip|post(al)?|city|town|county|region|area|district|neighbou?rhood|country|state|category|type"
    r"|class|segment|hour|day|date|week|month|quarter|year|period|time) ?(code|id|key)?"
)
_KEY_VALUE = r"\S+@\S+\.\S+|[0-9a-fA-F-]{16,}|\+\d[\d ()-]{7,}"
"""An e-mail address, a UUID or a hash, or a telephone number."""
_SERIAL_VALUE = r"\S*\d{3}\S*"


class Naming(IntEnum):
    """How strongly a column's name suggests a key."""

    CATEGORY = 0
    NEUTRAL = 1
    KEY = 2
    PERSON = 3


@dataclass(frozen=True, slots=True)
class EntityKey:
    name: str
    """The column's generated name in the work relation."""
    naming: Naming
    n_values: int


def naming(name: str) -> Naming:
    words = name_in_words(name)
    if _PERSON_NAME.fullmatch(words):
        return Naming.PERSON
    if _CATEGORY_NAME.fullmatch(words):
        return Naming.CATEGORY
    return Naming.KEY if _KEY_NAME.fullmatch(words) else Naming.NEUTRAL


def find_entity_key(
    engine: Engine, relation: str, candidates: Mapping[str, Column], features: list[str], found: Profile
) -> EntityKey | None:
    """Of several keys, one named after people wins, and then the one that groups the most rows."""
    keys = (_as_key(engine, relation, name, column, features, found) for name, column in candidates.items())
    return max(filter(None, keys), key=lambda key: (key.naming, -key.n_values), default=None)


def _as_key(
    engine: Engine, relation: str, name: str, column: Column, features: list[str], found: Profile
) -> EntityKey | None:
    named, n_known = naming(column.name), found.n_rows - found.n_missing(name)
    is_text = column.sql_type == "VARCHAR" and not column.is_ordered
    fewest = {
        Naming.PERSON: FEWEST_PEOPLE,
        Naming.KEY: max(FEWEST_KEYS, math.sqrt(n_known) / 2),
        Naming.NEUTRAL: FEWEST_KEYS,
    }.get(named)
    if fewest is None or 2 * n_known < found.n_rows or column.kind not in ("numeric", "categorical"):
        return None
    if named == Naming.NEUTRAL and not is_text:
        return None
    if is_text and 2 * found.about_distinct(name) < fewest:
        return None

    values = {"relation": relation, "name": name, "is_number": column.is_ordered}
    (survey,) = engine.records(engine.render("data/entity_key.sql", patterns={}, others=[], **values))
    if survey.n_values < fewest or survey.n_repeated < LEAST_REPEATED * n_known or not survey.is_whole:
        return None
    if named == Naming.NEUTRAL:  # This costs ten times as much, so a unique id is ruled out first.
        others = [each for each in features if each != name][:_MOST_ATTRIBUTES]
        values |= {"patterns": {"key": _KEY_VALUE, "serial": _SERIAL_VALUE}, "others": ["y", *others]}
        (survey,) = engine.records(engine.render("data/entity_key.sql", **values))
        if not _behaves_as_key(vars(survey), others, n_known):
            return None
    return EntityKey(name, named, survey.n_values)


def _behaves_as_key(survey: Mapping[str, float], others: list[str], n_known: int) -> bool:
    """Its values look like keys; or they are many, and each has an attribute or an outcome of its own."""

    def is_fixed(name: str) -> bool:
        return survey[f"fixed_{name}"] >= 0.99 * survey["n_repeated"]

    n_values = survey["n_values"]
    if survey["like_key"] >= _NEARLY_ALL * n_values:
        return True
    if n_values < math.sqrt(n_known):
        return False
    has_attribute = any(is_fixed(name) and survey[f"distinct_{name}"] >= 10 for name in others)
    has_outcome = bool(others) and is_fixed("y") and survey["like_serial"] >= _NEARLY_ALL * n_values
    return has_attribute or has_outcome
