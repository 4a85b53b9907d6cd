{# In: the `keys` and `table` of score/compile/packed_ensemble.sql; for each tree, in `n_groups` equal runs, its root's code among
   `roots` and its `heights`; for each score, what it `starts` from; the `divisor` of the sums.
   A leaf's code is -1 less the position from 0 of its value in `figures`, and each group adds up to one score. Or, given
   `classes`, it is -1 less a span: the first of its `figures` and their `classes`, and in `span_bits` how many follow.
   Out: an expression for the list of a row's scores. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lists.sql" import at_bigint, let, list_sum, reduce, series, sum_where, transform %}
{% from "score/compile/packed_ensemble.sql" import child, with_lists %}
{% set size = roots | length // n_groups %}
{% set leaf -%}
{% call reduce(series(1, at_bigint("sqltree_heights", "sqltree_tree")), at_bigint("sqltree_roots", "sqltree_tree"), "sqltree_n", "sqltree_turn") -%}
CASE WHEN sqltree_n < 0 THEN sqltree_n ELSE {{ at_bigint("sqltree_codes", child(table, "sqltree_n")) }} END
{%- endcall %}
{%- endset %}
{% set lists = {"codes": table.codes, "roots": roots, "heights": heights, "starts": starts, "figures": figures, "classes": classes} %}
{% call with_lists(keys, lists) %}
{% if classes is none %}
{% set trees = series("(sqltree_score - 1) * " ~ size ~ " + 1", "sqltree_score * " ~ size) %}
{% set sum = list_sum(transform(trees, "sqltree_tree", at_bigint("sqltree_figures", "-" ~ leaf))) %}
{{ transform(series(1, n_groups), "sqltree_score", at_bigint("sqltree_starts", "sqltree_score") ~ " + " ~ sum ~ " / " ~ divisor) }}
{%- else %}
{% set first = shifted("sqltree_span", span_bits) %}
{% set entries = series(first, first ~ " + (sqltree_span & " ~ (2 ** span_bits - 1) ~ ")") %}
{% call let("flatten(" ~ transform(transform(series(1, size), "sqltree_tree", "-1 - " ~ leaf), "sqltree_span", entries) ~ ")", "sqltree_entries") %}
{% call let(transform("sqltree_entries", "sqltree_entry", at_bigint("sqltree_figures", "sqltree_entry")), "sqltree_shares") %}
{% call let(transform("sqltree_entries", "sqltree_entry", at_bigint("sqltree_classes", "sqltree_entry")), "sqltree_owners") %}
{{ transform(series(0, n_classes - 1), "sqltree_class", sum_where("sqltree_shares", "sqltree_owners", "sqltree_class") ~ " / " ~ divisor) }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
{%- endif %}
{%- endcall %}
