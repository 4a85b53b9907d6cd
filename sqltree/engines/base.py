"""What the rest of sqltree needs from a database."""

from __future__ import annotations

import itertools
import math
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd
from numpy.typing import NDArray

from sqltree.secrets import literals_in, without_literals
from sqltree.sql.query import Query, Step, as_sql, needed
from sqltree.sql.render import render

if TYPE_CHECKING:
    from sqltree.data import Data, Output
    from sqltree.data.sources.source import Request, Source
    from sqltree.engines.remote import Remote

Trace = Callable[[str], object]
Row = tuple[Any, ...]
Statement = str | Query
Columns = dict[str, NDArray[Any]]
"""Arrays of one length, by name. In a result, an array is masked where it is NULL."""


@dataclass(frozen=True, slots=True)
class Tuning:
    """Where one way to count or score becomes cheaper than another in an engine. No tree depends on these."""

    block: int
    """The most features in one histogram."""
    bins: int
    """The bins of an exact search on two million rows. They grow with the square root of the rows."""
    histogram_rows: int
    """With fewer rows at a level, a histogram's statements take longer to plan than the rows take to sort."""
    rows_per_bin: int
    """A node with fewer rows than this for each bin is quicker to sort."""
    subtract_rows_per_bin: int
    """And one with fewer than this is quicker to count than to derive from its parent."""
    cells: int
    """The most places that one statement counts into."""
    values: int
    """The most values that one statement sorts, unless they are all of one feature at one node."""
    recount_rows: int
    """From this many rows in open bins, counting them again by finer bins is quicker than sorting them."""
    scans_by_column: bool
    """Whether a scan for each feature costs no more than one scan for all."""
    recount_rows_per_cell: int = 3
    """With fewer rows than this for each of those finer bins, counting them saves nothing."""
    eager_candidate_nodes: int = 500
    """An unpruned tree of more nodes keeps its runners-up in columns until they are read."""
    rows_per_leaf: float = math.inf
    """So many rows are routed down a boosted tree while one more leaf of its CASE would be planned."""
    rows_per_inlined_split: float = math.inf
    """In scoring, a split of an ensemble's CASEs is planned in the time that it saves on so many rows."""
    inlined_splits: int = 0
    """Only an ensemble of fewer splits may be scored by CASEs. Any other is packed into lists."""
    inlined_splits_per_tree: int = 0
    """A larger CASE divides the batches of rows too finely to be quicker than a packed tree."""
    unrolled_levels: int = 0
    unrolled_rows: int = 50_000
    """A packed ensemble of fewer levels in all is traversed without a loop, on so many rows or more."""
    inlined_terms: int = 600
    """A fractional tree of more nodes times classes is packed."""


class Engine(ABC):
    """Runs statements and owns the work tables, which it alone makes and drops.

    SQL here is text; `render` makes it from a template. Types are always named as DuckDB names them.
    """

    dialect: str
    title: str
    tuning: Tuning
    inline_hint = ""
    """What makes the engine inline a common table expression, where it would materialise it."""
    can_update = False
    """Whether a work table's rows can be changed or added to in place."""
    has_cheap_joins = False
    """Whether a narrow table of row ids can be joined to a wide one for less than it costs to copy that."""
    can_parse_times = False
    """Whether text is read as times of day, as durations, and as dates in other formats than ISO 8601."""

    def __init__(self, trace: Trace | None = None) -> None:
        self._trace = trace
        self._prefix = f"_sqltree_{uuid.uuid4().hex[:8]}"
        self._numbers = itertools.count()
        self._hidden_in_trace: dict[str, str] = {}
        self.secrets: list[str] = []
        """What `connect` takes out of the database's own error messages."""

    def render(self, template: str, /, **values: Any) -> str:
        return render(template, self.dialect, **values)

    def run(self, template: str, /, **values: Any) -> list[Row]:
        """Renders a template, runs it and returns its rows."""
        return self.rows(self.render(template, **values))

    def steps(self, **values: Any) -> Query:
        """A statement without steps yet, whose templates will all be given `values`."""
        return Query(self.dialect, values)

    def can_hold(self, n_bytes: float) -> bool:
        """Whether shared steps of this size can be left to the statement itself, and need no work tables."""
        return False

    def n_lanes(self, n_cells: float) -> int:
        """Into how many streams the running sums over so many cells are best divided."""
        return 1

    @contextmanager
    def rendered(self, statement: Statement) -> Iterator[str]:
        """A statement's text. Any tables that its shared steps were stored in last as long as the block."""
        if isinstance(statement, str):
            yield statement
        elif self.can_hold(statement.n_bytes):
            yield as_sql(statement.steps, "MATERIALIZED ", "")
        else:
            done: list[Step] = []
            stored = []

            def ending_in(last: Step) -> str:
                return as_sql(needed([*done, last]), self.inline_hint, self.inline_hint)

            for step in statement.steps[:-1]:
                if step.is_shared:
                    stored.append(self.create(step.name, ending_in(step)))
                    step = step._replace(select=f"SELECT * FROM {stored[-1]}")
                done.append(step)
            yield ending_in(statement.steps[-1])
            self.drop(*stored)

    def new_name(self, purpose: str) -> str:
        """No name is a part of another."""
        return f"{self._prefix}_{next(self._numbers)}_{purpose}"

    def hide_literals(self, query: str) -> None:
        """A user's query may hold a token, so its literals are kept out of the trace and of errors."""
        self.secrets += literals_in(query)
        self._hidden_in_trace |= dict.fromkeys([query, query.replace("'", "''")], without_literals(query))

    def announce(self, sql: str) -> None:
        if self._trace is not None:
            for text, shown in self._hidden_in_trace.items():
                sql = sql.replace(text, shown)
            self._trace(sql)

    def keeps_order(self) -> bool:
        """Whether a query without a join or a grouping gives its rows in the order of its source."""
        return True

    def expect_sparse_groups(self) -> None:  # noqa: B027
        """Says that the coming statements group by keys of which few possible values occur."""

    @abstractmethod
    def open(self, data: Data, request: Request) -> Source:
        """Makes the user's data a relation that this engine's statements can read."""

    @abstractmethod
    def check_output(self, output: Output, replace: bool, source: Source | None = None) -> None:
        """Refuses what `write` could not or must not write. Call it early, and again with the source."""

    @abstractmethod
    def write(self, select: str, output: Output, *, replace: bool, spreadsheet_safe: bool) -> int:
        """Writes a query's rows, all or none, and returns their number."""

    def in_server(self, data: object, output: Output, replace: bool) -> AbstractContextManager[Remote | None]:
        """The server that holds both the data and the output, if there is one that can run exported SQL."""
        return nullcontext()

    @abstractmethod
    def register(self, purpose: str, table: Any) -> str:
        """Gives one of the user's DataFrames a name that queries can read."""

    @abstractmethod
    def rows(self, sql: Statement) -> list[Row]:
        """Runs any statement to its end and returns all that it gives."""

    @abstractmethod
    def columns(self, select: Statement) -> Columns:
        """Runs a query of numbers, truth values, text and lists, and returns its result by column."""

    def records(self, select: Statement) -> list[SimpleNamespace]:
        """Like `columns`, as an object for each row. NULL is None."""
        columns = self.columns(select)
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [SimpleNamespace(**dict(zip(columns, row, strict=True))) for row in rows]

    @abstractmethod
    def frame(self, sql: str) -> pd.DataFrame:
        """Runs a query and returns its result."""

    @abstractmethod
    def describe(self, select: str) -> dict[str, str]:
        """The names and types of a query's columns, without running it."""

    @abstractmethod
    def create(self, purpose: str, select: Statement) -> str:
        """Runs a query into a work table and returns the table's name."""

    def create_in_order(self, purpose: str, select: str) -> str:
        """Like `create`, for a query that numbers the user's rows in the order that `frame` keeps."""
        return self.create(purpose, select)

    def create_large(self, purpose: str, select: Statement, n_bytes: int) -> str:
        """Like `create`, for a table of about this size that many statements will read."""
        return self.create(purpose, select)

    def derive(self, purpose: str, select: Statement, source: str) -> str:
        """Like `create`, for a query of the work table `source` that an engine may rerun at each read."""
        return self.create(purpose, select)

    @abstractmethod
    def values(self, purpose: str, types: Mapping[str, str], rows: Sequence[Row] | Columns) -> str:
        """Makes a work table of the driver's own decisions, such as a level's splits. None is NULL."""

    @abstractmethod
    def drop(self, *names: str) -> None:
        """Releases work tables early. `close` releases the rest."""

    @abstractmethod
    def close(self) -> None:
        """Releases everything that this engine made, after a failure too."""


def by_column(types: Mapping[str, str], rows: Sequence[Row] | Columns) -> Mapping[str, Any]:
    if isinstance(rows, dict):
        return rows
    return dict(zip(types, zip(*rows, strict=True) if rows else [()] * len(types), strict=True))
