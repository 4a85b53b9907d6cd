"""From a date as it is written to the strptime formats that read it, and what a format says of its dates."""

import itertools
import re
from collections.abc import Collection
from datetime import date

from sqltree.data.types import shapes
from sqltree.model.notation import default_latest_year

ORDERS = ("dmy", "mdy", "ymd")

CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
"""What may follow a date whose format the user gave."""

_MOMENT = re.compile(
    rf"((?P<weekday>{shapes.WEEKDAY})(?P<comma>,?) )?(?P<day>{shapes.DAY})"
    rf"((?P<gap>{shapes.BEFORE_CLOCK})(?P<clock>{shapes.CLOCK})"
    rf"(?P<half>{shapes.HALF_DAY})?(?P<zone>{shapes.ZONE})?)?"
)
_FIELD = re.compile(rf"\d+|(?<![a-zA-Z]){shapes.MONTH}(?![a-zA-Z])")


def formats_of(text: str, order: str) -> list[str]:
    """Empty where the text is no date, or has no reading in which its numbers have that order."""
    if re.fullmatch(shapes.COMPACT, text):
        return ["%Y%m%dT%H%M%SZ" if text.endswith("Z") else "%Y%m%dT%H%M%S"]
    found = _MOMENT.fullmatch(text)
    if not found:
        return _day_formats(text, order) if re.fullmatch(shapes.pattern_of({"month"}), text) else []
    before = [f"{name}{found['comma']} " for name in ("%a", "%A")] if found["weekday"] else [""]
    after = (
        found["gap"] + _clock_format(found["clock"], found["half"], found["zone"]) if found["clock"] else ""
    )
    return [weekday + day + after for weekday in before for day in _day_formats(found["day"], order)]


def _day_formats(day: str, order: str) -> list[str]:
    fields = [found[0] for found in _FIELD.finditer(day)]
    numbers = [field for field in fields if field.isdigit()]
    is_year_first = len(fields[0]) == 4 and fields[0].isdigit()
    if len(fields) == 2:
        roles = "ym" if is_year_first else "my"
    elif is_year_first:
        roles = "ymd"
    elif len(numbers) == 2:
        roles = "dmy" if fields[0].isdigit() else "mdy"
    elif order == "ymd" and (len(fields[2]) == 4 or "." in day):
        return []
    else:
        roles = order
    choices = [
        (["%b", "%B", "%bt"] if field.lower() == "sept" else ["%b", "%B"])
        if not field.isdigit()
        else ["%Y" if role == "y" and len(field) == 4 else f"%{role}"]
        for field, role in zip(fields, roles, strict=True)
    ]
    around = _FIELD.sub("{}", day)
    return [around.format(*each) for each in itertools.product(*choices)]


def _clock_format(clock: str, half: str | None, zone: str | None) -> str:
    numbers = re.findall(r"\d+", clock)
    names = ["%I" if half else "%H", "%M", "%S", "%f" if len(numbers[-1]) <= 6 else "%n"]
    form = re.sub(r"\d+", "{}", clock).format(*names) + (half[:-2] + "%p" if half else "")
    return form + re.sub(shapes.OFFSET, "%z", zone or "")


def order_of(form: str) -> str | None:
    """The order that a format shows for three numbers of which none is a leading year of four digits."""
    order = "".join(re.findall(r"%-?([dmyY])", form))
    return order.lower() if order.lower() in ORDERS and order[0] != "Y" else None


def latest_year_for(years: Collection[int], name: str) -> int | None:
    """The pivot that keeps two-digit years together: the middle of their widest gap. None if it is unclear.

    They lie in the past, unless they run on from the present for up to 40 years, as maturities do.
    """
    now, usual = date.today().year, default_latest_year()
    ring = sorted(years)
    gaps = sorted((after - before, after) for before, after in itertools.pairwise([*ring, ring[0] + 100]))
    width, after = gaps[-1]
    if re.search(r"(?i)birth|born|(?<![a-z])dob(?![a-z])", name):
        return _latest_birth(ring, width, now)
    first = usual - (usual - after) % 100
    last = first + 100 - width
    is_ahead = usual < last <= now + 40
    has_rival = last > usual and len(gaps) > 1 and 2 * gaps[-2][0] > width
    if width < 10 or has_rival or (is_ahead and first > now + 1):
        return None
    return last + width // 2 - (100 if last > now + 40 else 0)


def _latest_birth(years: Collection[int], widest_gap: int, now: int) -> int | None:
    """No birth is in the future. Years that run on across this year's digits are all of the last century."""
    ages = sorted((now - year) % 100 for year in years)
    gap_around_now = ages[0] + 100 - ages[-1]
    if widest_gap < 10 or gap_around_now == widest_gap:
        return now
    if gap_around_now >= 10:
        return None
    youngest = next(older for age, older in itertools.pairwise(ages) if older - age == widest_gap)
    return now - youngest + widest_gap // 2
