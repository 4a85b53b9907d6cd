"""A database server, reached through ADBC, as the source and destination of a DuckDB of sqltree's own.

Copying the needed columns and counting in DuckDB is several times quicker than counting in the server. Only
scoring from a table to a table runs there. Nothing imports a driver until there is a server.
"""
