{# In: `leaves`, an expression for the list of the positions of a row's leaves in `n_trees` trees; for each score, what
   it `starts` from; the `divisor` of the sums; and the leaves' values, `figures`, in one of three forms:
   - one for each node, where each score has a run of the trees to itself;
   - a vector for each distinct leaf, with an item for each score, which follows the node's one of `offsets`;
   - sparse vectors, with the `classes` of their items. A node's one of `spans` holds the position of its first item,
     and in `span_bits` how many follow.
   Out: an expression for the list of a row's scores. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lists.sql" import at_bigint, let, list_sum, series, sum_where, transform %}
{% from "score/compile/packed_ensemble.sql" import with_lists %}
{% macro looked_up(list, positions) %}{{ transform(positions, "sqltree_at", at_bigint(list, "sqltree_at")) }}{% endmacro %}
{% macro scores(total) -%}
{{ transform(series(1, starts | length), "sqltree_score", at_bigint("sqltree_starts", "sqltree_score") ~ " + " ~ total ~ " / " ~ divisor) }}
{%- endmacro %}
{% call let(leaves, "sqltree_reached") %}
{% call with_lists({"starts": starts, "figures": figures, "offsets": offsets, "spans": spans, "classes": classes}) %}
{% if offsets %}
{% call let(looked_up("sqltree_offsets", "sqltree_reached"), "sqltree_vectors") %}
{{ scores(list_sum(transform("sqltree_vectors", "sqltree_at", at_bigint("sqltree_figures", "sqltree_at + sqltree_score")))) }}
{%- endcall %}
{%- elif spans %}
{% set first = shifted("sqltree_span", span_bits) %}
{% set entries = series(first, first ~ " + (sqltree_span & " ~ (2 ** span_bits - 1) ~ ")") %}
{% call let("flatten(" ~ transform(looked_up("sqltree_spans", "sqltree_reached"), "sqltree_span", entries) ~ ")", "sqltree_entries") %}
{% call let(looked_up("sqltree_figures", "sqltree_entries"), "sqltree_shares") %}
{% call let(looked_up("sqltree_classes", "sqltree_entries"), "sqltree_owners") %}
{{ scores(sum_where("sqltree_shares", "sqltree_owners", "sqltree_score - 1")) }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
{%- elif starts | length == 1 %}
{{ scores(list_sum(looked_up("sqltree_figures", "sqltree_reached"))) }}
{%- else %}
{% set size = n_trees // starts | length %}
{% set own = series("(sqltree_score - 1) * " ~ size ~ " + 1", "sqltree_score * " ~ size) %}
{{ scores(list_sum(transform(own, "sqltree_tree", at_bigint("sqltree_figures", at_bigint("sqltree_reached", "sqltree_tree"))))) }}
{%- endif %}
{%- endcall %}
{%- endcall %}
