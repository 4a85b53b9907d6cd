"""Results on standard output; everything else on standard error."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn

if TYPE_CHECKING:
    import pandas as pd


_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _inert(text: str) -> str:
    """Messages quote users' data, which must not move the cursor or recolour the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(message: str) -> None:
    print(_inert(message), file=sys.stderr)


@contextmanager
def working(doing: str) -> Iterator[None]:
    """A moving bar on a terminal, for work that is one statement and so has no steps to count."""
    columns = "{task.description}", BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty()) as progress:
        progress.add_task(doing, total=None)
        yield


def print_model(model: object) -> None:
    if sys.stdout.isatty():
        Console().print(model, soft_wrap=True)
    else:
        print(model)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_frame(frame: pd.DataFrame, as_json: bool) -> None:
    """Aligned columns that are never cut or wrapped, so that each row is one line."""
    if as_json:
        print_json(json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15)))
        return
    columns = []
    for name, values in frame.items():
        is_count = str(name).startswith("n_") and values.dtype.kind == "f" and (values % 1 == 0).all()
        known = zip(values.astype(int) if is_count else values, values.notna(), strict=True)
        cells = [str(name), *(_cell(value) if is_known else "" for value, is_known in known)]
        width = max(map(cell_len, cells))
        pads = [" " * (width - cell_len(cell)) for cell in cells]
        left, right = (pads, cells) if values.dtype.kind in "iuf" else (cells, pads)
        columns.append([first + second for first, second in zip(left, right, strict=True)])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e12 else f"{value:.3g}"
    return _inert(str(value)).replace("\n", "\\n")
