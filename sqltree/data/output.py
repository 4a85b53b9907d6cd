"""Where scored rows can go: a file, a table or standard output. Each engine does its own writing."""

import os
from pathlib import Path

from sqltree.data.sources.files import suffix_of
from sqltree.data.specs import PathLike, Table
from sqltree.errors import SqlTreeError

Output = PathLike | Table
"""The path "-" is CSV on standard output."""

DELIMITERS = {".csv": ",", ".tsv": "\t"}


def output_path(output: PathLike) -> Path | None:
    if not isinstance(output, str | os.PathLike):
        raise SqlTreeError(f"The output must be a path or a sqltree.Table, not {output!r:.60}.")
    return None if output == "-" else Path(os.path.expanduser(output))  # noqa: PTH111


def is_text_output(output: Output) -> bool:
    """Whether the output is CSV or TSV, whose cells have no types."""
    if isinstance(output, Table):
        return False
    path = output_path(output)
    return path is None or suffix_of(path) in DELIMITERS


def check_not_reserved(output: Output) -> None:
    if isinstance(output, Table) and output.parts[-1].lower().startswith("sqltree_"):
        raise SqlTreeError(
            f"Names that start with sqltree_ are kept for models. Rename the output {output.name}."
        )
