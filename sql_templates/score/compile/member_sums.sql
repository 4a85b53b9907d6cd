{# In: the `keys` and `table` of score/compile/members.sql; for each tree, in `n_groups` equal runs, its root's code among
   `roots` and its `heights`; for each score, what it `starts` from; the `divisor` of the sums.
   A leaf's code is -1 less the position from 0 of its worth in `figures`, and each group adds up to one score. Or, given
   `classes`, it is -1 less a span: the first of its `figures` and their `classes`, and in `span_bits` how many follow.
   Out: an expression for the list of a row's scores. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lookup.sql" import each, far, fold, given, run, total, total_of %}
{% from "score/compile/members.sql" import child, knowing %}
{% set size = roots | length // n_groups %}
{% set leaf -%}
{% call fold(run(1, far("sqltree_heights", "sqltree_tree")), far("sqltree_roots", "sqltree_tree"), "sqltree_n", "sqltree_turn") -%}
CASE WHEN sqltree_n < 0 THEN sqltree_n ELSE {{ far("sqltree_codes", child(table, "sqltree_n")) }} END
{%- endcall %}
{%- endset %}
{% set lists = {"codes": table.codes, "roots": roots, "heights": heights, "starts": starts, "figures": figures, "classes": classes} %}
{% call knowing(keys, lists) %}
{% if classes is none %}
{% set trees = run("(sqltree_score - 1) * " ~ size ~ " + 1", "sqltree_score * " ~ size) %}
{% set sum = total(each(trees, "sqltree_tree", far("sqltree_figures", "-" ~ leaf))) %}
{{ each(run(1, n_groups), "sqltree_score", far("sqltree_starts", "sqltree_score") ~ " + " ~ sum ~ " / " ~ divisor) }}
{%- else %}
{% set first = shifted("sqltree_span", span_bits) %}
{% set entries = run(first, first ~ " + (sqltree_span & " ~ (2 ** span_bits - 1) ~ ")") %}
{% call given("flatten(" ~ each(each(run(1, size), "sqltree_tree", "-1 - " ~ leaf), "sqltree_span", entries) ~ ")", "sqltree_entries") %}
{% call given(each("sqltree_entries", "sqltree_entry", far("sqltree_figures", "sqltree_entry")), "sqltree_shares") %}
{% call given(each("sqltree_entries", "sqltree_entry", far("sqltree_classes", "sqltree_entry")), "sqltree_owners") %}
{{ each(run(0, n_classes - 1), "sqltree_class", total_of("sqltree_shares", "sqltree_owners", "sqltree_class") ~ " / " ~ divisor) }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
{%- endif %}
{%- endcall %}
