"""Reads a model file as data. Nothing in one is ever unpickled or run."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from sqltree.errors import SqlTreeError
from sqltree.importing.foreign import refusal

MAX_BYTES = 256 * 2**20
_SAVE = "Save it with the library's own save_model, as model.txt for LightGBM or model.json for XGBoost."

Library = Literal["LightGBM", "XGBoost"]


def read_file(path: str | os.PathLike[str]) -> tuple[Library, bytes]:
    file = Path(path).expanduser()
    try:
        if file.exists() and not file.is_file():
            raise refusal(str(path), "it is not a file.")
        if (size := file.stat().st_size) > MAX_BYTES:
            raise refusal(str(path), f"it has {size:,} bytes, and the limit is {MAX_BYTES:,}.")
        content = file.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip()
    except OSError as error:
        raise SqlTreeError(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith((b"tree\n", b"tree\r\n")):
        return "LightGBM", content
    if content.startswith(b"{") and b"learner" in content:
        return "XGBoost", content
    if content.startswith(b"\x80") or file.suffix in (".pkl", ".pickle", ".joblib"):
        raise refusal(
            str(path),
            "it is a pickle, which can run code, and sqltree never opens one. If you trust it, load it in "
            "Python, and pass the model to from_sklearn, from_lightgbm or from_xgboost.",
        )
    if b'"tree_structure"' in content or b'"nodeid"' in content:
        raise refusal(str(path), f"it is from dump_model, which leaves out part of the model. {_SAVE}")
    raise refusal(str(path), f"it is neither LightGBM's text nor XGBoost's JSON or UBJSON. {_SAVE}")


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Readers take a model to be sound, and whatever they trip over is damage."""
    try:
        yield
    except KeyError as error:
        raise refusal(label, f"it is damaged, and lacks {str(error)[:80]}.") from error
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError) as error:
        raise refusal(label, f"it is damaged or incomplete ({str(error)[:200]}).") from error


def require(holds: object, damage: str) -> None:
    if not holds:
        raise ValueError(damage)
