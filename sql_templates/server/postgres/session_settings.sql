{# Out: what this session has SET, its role last, and whether its transaction has changed anything. #}
SELECT name, setting FROM pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction%' AND name <> 'client_encoding'
UNION ALL SELECT 'has_changes', CAST(txid_current_if_assigned() IS NOT NULL AS text)
UNION ALL SELECT 'role', current_setting('role')
