{# Out: this transaction holds the lock on the current schema's models, alone unless it `is_shared`.
   A lock on a table would not do, since the first save has none. #}
SELECT 1 FROM pg_advisory_xact_lock{{ "_shared" if is_shared }}(hashtext('sqltree'), hashtext(current_schema()))
