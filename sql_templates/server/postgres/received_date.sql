{# In: a `type`. Out: DuckDB's expression that undoes sent_date.sql, with {0} for the column. #}
CASE WHEN {0} > {{ type }} '199999-01-01' THEN {{ type }} 'infinity' WHEN {0} < {{ type }} '4712-01-01 (BC)' THEN {{ type }} '-infinity' ELSE {0} END
