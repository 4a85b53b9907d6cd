"""DuckDB's failures as errors that say what to change."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from sqltree.errors import SqlTreeError, StatementError

_NO_ROOM = re.compile(
    "No space left on device|Disk quota exceeded|File too large|not enough space on the disk"
)
SPILL_PREFIX = "sqltree-spill-"


@contextmanager
def translated() -> Iterator[None]:
    """Lets only SqlTreeError and KeyboardInterrupt out of a call to DuckDB."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        # Ctrl-C in Python code that DuckDB called, as it does to read a table in memory.
        if re.search(r"^KeyboardInterrupt:?\s*\Z", str(error), re.MULTILINE):
            raise KeyboardInterrupt from None
        raise _explained(error) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # How DuckDB reports Ctrl-C.
            raise KeyboardInterrupt from None
        raise


def _explained(error: duckdb.Error) -> SqlTreeError:
    # What follows "LINE n:" is an excerpt of generated SQL, which the user never wrote.
    message = re.split(r"\n+LINE \d+:", str(error))[0].strip()
    first_line = message.partition("\n")[0]
    no_room = isinstance(error, duckdb.OperationalError | duckdb.FatalException) and _NO_ROOM.search(message)
    if "max_temp_directory_size" in message or (
        no_room and re.search(f"{SPILL_PREFIX}|duckdb_temp_", message)
    ):
        return SqlTreeError(
            "There is no room left for temporary files. Set TMPDIR (on your own connection, temp_directory) "
            f"to a folder on a larger disk, or raise memory_limit. ({first_line})"
        )
    if no_room:
        return SqlTreeError(f"The disk is full. Free some space, or write to another disk. ({first_line})")
    if isinstance(error, duckdb.OutOfMemoryException):
        return SqlTreeError(f"Out of memory. Raise memory_limit, or lower `threads`. ({first_line})")
    return StatementError(message)
