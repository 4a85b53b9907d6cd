{# In: the `path` of a file to make, and a `name` for it. Out: a database for one large work table.
   It need not survive a crash, and compressing it would cost more than reading it saves. #}
ATTACH {{ path | literal }} AS {{ name }} (RECOVERY_MODE no_wal_writes);
SET force_compression = 'uncompressed';
