{#- In: `node_rows`, and a test of the feature `f`: a `cut` of its `key`, or the `codes` of some categories.
    Out: each row with the value 0 if it passes, and else 1. -#}
SELECT node, y{{ ", w" if stats.weighted }}, {{ f }} AS f, CAST(x{{ f }}
{%- if not key %} NOT IN ({{ codes | join(", ") }})
{%- elif key.is_double %} > {{ cut[0] | literal }}
{%- else %} > CAST({{ cut[1] | literal }} AS {{ key.sql_type }}){% endif %} AS INTEGER) AS v
FROM node_rows
