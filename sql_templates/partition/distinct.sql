{#- In: the `partition` before any split, and some `columns` by feature.
    Out: the different values that each tree's training rows hold. -#}
{% import "engine.sql" as engine %}
{% from "partition/rows.sql" import rows %}
SELECT DISTINCT node, f, v
FROM (
  SELECT node, {{ engine.unpivot(columns) }} FROM {{ rows(partition, columns.values()) }}{{ " WHERE NOT held" if partition.has_held }}
) AS feature_values
WHERE v IS NOT NULL
