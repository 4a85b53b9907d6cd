{# In: the `keys` and `table` of score/compile/packed_ensemble.sql, which has for each tree its root's code among
   `roots` and its number of levels among `heights`. Out: an expression for the list of the positions of a row's leaves. #}
{% from "score/compile/lists.sql" import at_bigint, reduce, series, transform %}
{% from "score/compile/packed_ensemble.sql" import child, first_child, with_lists, with_table %}
{% set leaf -%}
{% call reduce(series(1, at_bigint("sqltree_heights", "sqltree_tree")), at_bigint("sqltree_roots", "sqltree_tree"), "sqltree_n", "sqltree_turn") -%}
{{ at_bigint("sqltree_codes", child(table, "sqltree_n")) }}
{%- endcall %}
{%- endset %}
{% call with_table(table, keys) %}
{% call with_lists({"roots": table.roots, "heights": table.heights}) %}
{{ transform(series(1, table.roots | length), "sqltree_tree", first_child(table, leaf)) }}
{%- endcall %}
{%- endcall %}
