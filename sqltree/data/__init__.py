"""Reading what users bring, and writing what they take away.

An engine opens data as a `Source`. `types` decides what each of its columns holds, for every source alike.
`training`, `validation` and `scoring` give the columns their roles.
"""

from sqltree.data.date_parts import DateParts
from sqltree.data.extent import with_extent
from sqltree.data.ordinals import Ordered, with_levels, with_ranks
from sqltree.data.output import Output, check_not_reserved, is_text_output
from sqltree.data.scoring import Scoring, read_scoring
from sqltree.data.specs import Csv, Data, Excel, Query, Renamed, Table
from sqltree.data.training import read_training
from sqltree.data.validation import read_validation

__all__ = [
    "Csv",
    "Data",
    "DateParts",
    "Excel",
    "Ordered",
    "Output",
    "Query",
    "Renamed",
    "Scoring",
    "Table",
    "check_not_reserved",
    "is_text_output",
    "read_scoring",
    "read_training",
    "read_validation",
    "with_extent",
    "with_levels",
    "with_ranks",
]
