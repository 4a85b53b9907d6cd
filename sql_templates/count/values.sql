{#- In: `node_rows`, and some of its `columns` by feature. Out: a row for each row and feature. -#}
{% import "engine.sql" as engine %}
SELECT node, y{{ ", w" if stats.weighted }}, {{ engine.unpivot(columns) }}
FROM node_rows
