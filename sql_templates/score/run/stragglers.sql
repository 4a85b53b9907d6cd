{# The position of the leaf below the node of this `code`, which is at `depth` in a tree of `height`, of the `table`
   of score/compile/packed_ensemble.sql. #}
{% from "score/compile/lists.sql" import reduce, series %}
{% from "score/compile/packed_ensemble.sql" import child, first_child, slot %}
{% macro finish(table, code, depth, height) -%}
{% if depth < height %}
{% set below %}{% call reduce(series(depth + 1, height), code, "sqltree_n", "sqltree_turn") %}sqltree_codes[{{ child(table, "sqltree_n") }}]{% endcall %}{% endset %}
{{ first_child(table, "CASE WHEN " ~ slot(table, code) ~ " = 1 THEN " ~ code ~ " ELSE " ~ below ~ " END") }}
{%- else %}
{{ first_child(table, code) }}
{%- endif %}
{%- endmacro %}
