{# In: a `schema`. Out, in one row: whether it exists, whether this role may create in it, and whether nothing can be. #}
SELECT count(*) > 0, bool_or(has_schema_privilege(oid, 'CREATE')),
    pg_is_in_recovery() OR current_setting('default_transaction_read_only') = 'on'
FROM pg_namespace
WHERE nspname = CAST({{ schema | literal }} AS name)
