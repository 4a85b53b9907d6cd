"""The one error and the one warning that users meet."""

import difflib
import warnings
from collections.abc import Iterable


class SqlTreeError(Exception):
    """A fault that the user can mend. The message names the cause and, where there is one, the way out.

    It spells options as Python does, and the command line respells them: prune='none', max_depth, or in
    backticks where the name alone would be a plain word, as `exclude` is.
    """


class StatementError(SqlTreeError):
    """The database refused a statement, for a reason other than a lack of memory or disk.

    The message is the database's own, so that a caller who knows what was being read can say more.
    """


class SqlTreeWarning(UserWarning):
    """Something that probably is not what the user meant, but does not stop the work."""


def warn(message: str) -> None:
    warnings.warn(message, SqlTreeWarning, stacklevel=2)


def unknown(what: str, name: object, valid: Iterable[str]) -> SqlTreeError:
    """The error for a name that does not exist, with the nearest one that does."""
    choices = list(valid)
    by_folded = {choice.casefold(): choice for choice in reversed(choices)}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    message = f"There is no {what} {name!r}."
    if nearest:
        return SqlTreeError(f"{message} Did you mean {by_folded[nearest[0]]!r}?")
    if choices:
        listed = ", ".join(repr(choice) for choice in choices[:12])
        message += f" Choose from {listed}{', ...' if len(choices) > 12 else '.'}"
    return SqlTreeError(message)
