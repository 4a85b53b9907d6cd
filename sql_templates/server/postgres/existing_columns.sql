{# Out: the table, name and type of each column of the stored tables that the current schema holds. #}
SELECT relname::text, attname::text, format_type(atttypid, NULL)
FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE nspname = current_schema() AND starts_with(relname::text, 'sqltree_') AND attnum > 0 AND NOT attisdropped
