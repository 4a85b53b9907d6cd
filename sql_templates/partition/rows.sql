{#- The rows of a `partition`, each with its `node`, its target and some `columns`, and perhaps `held` and `w`.
    A narrow partition holds only the rows' ids, and the rest is read from the shared matrix. -#}
{% macro rows(partition, columns) -%}
{% if partition.is_narrow -%}
(SELECT p.*, y{% for column in columns %}, {{ column }}{% endfor %} FROM {{ partition.table }} AS p JOIN {{ partition.matrix.table }} AS m ON p.id = m.rowid)
{%- else %}{{ partition.table }}{% endif %} AS r
{%- endmacro %}

{# The outcome of a node's test for a row, joined from `splits` as `s`: a category's code, 0 for `<=` and 1 for `>`, or
   NULL for a missing value. `tested` has the column and the key of each feature that the level tests. #}
{% macro nullable_outcome(tested) -%}
CASE
{% for f, (column, key) in tested.items() %}
    WHEN s.f = {{ f }} THEN CAST({{ column }}{{ "" if not key else " > s.threshold" if key.is_double else " > CAST(s.exact AS " ~ key.sql_type ~ ")" }} AS INTEGER)
{% endfor %}
  END
{%- endmacro %}

{% macro outcome(tested) %}{{ "coalesce(" ~ nullable_outcome(tested) ~ ", -1)" if tested else "0" }}{% endmacro %}
