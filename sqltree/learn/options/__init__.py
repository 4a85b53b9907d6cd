"""The options of training. `table` declares each once, and `resolve` settles how they combine."""

from sqltree.learn.options.table import SPECS, ModelKind, Options

__all__ = ["SPECS", "ModelKind", "Options"]
