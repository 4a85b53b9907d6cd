"""The databases that run sqltree's SQL.

The rest of sqltree knows `base.Engine` and `connect` alone. Each folder is one kind of database, with its own
reading, writing and catalog of models.
"""
