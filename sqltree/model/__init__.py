"""A trained model as plain immutable data. Nothing here knows about SQL engines, files or drawings."""

from sqltree.model import migrations as migrations  # Old pickles need it before their first object.
from sqltree.model.columns import Column, Kind, LoadReport, Threshold
from sqltree.model.tree import TIE, Candidate, Model, Node, PruningStep, SplitKind, Task, TreeData, first_max

__all__ = [
    "TIE",
    "Candidate",
    "Column",
    "Kind",
    "LoadReport",
    "Model",
    "Node",
    "PruningStep",
    "SplitKind",
    "Task",
    "Threshold",
    "TreeData",
    "first_max",
]
