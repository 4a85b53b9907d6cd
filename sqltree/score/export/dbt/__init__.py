"""A model as the files of a dbt project."""

from sqltree.score.export.dbt.files import Additions, DbtFiles, reference

__all__ = ["Additions", "DbtFiles", "reference"]
