{# Out: one row. The id of the transaction that this runs in, which two runs share only inside an explicit
   one, and whether the current database is read-only. #}
SELECT txid_current() AS transaction_id, readonly
FROM duckdb_databases()
WHERE database_name = current_database()
