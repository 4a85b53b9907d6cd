{#- Spark's spelling of count/histogram.sql. Its tables are stored by row, so one pass counts all features. -#}
{% import "count/sums.sql" as sums %}
SELECT node, {{ "y, " if by_class }}array({{ columns | join(", ") }})[position] AS f, v, {{ sums.of_rows(stats, names) }}
FROM (
  SELECT node, y{{ ", w" if stats.weighted }}, posexplode(array({{ columns.values() | join(", ") }})) AS (position, v) FROM node_rows
) AS feature_values
GROUP BY node, {{ "y, " if by_class }}position, v
