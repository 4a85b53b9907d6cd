{# In: all that score/compile/packed_leaves.sql takes, with the trees in `n_groups` equal runs; the `divisor` of the sums;
   `figures`, for each node its value less its parent's. Where rows differ in the class that they are asked about, `chosen` is its position,
   which picks a group of trees; or, given `classes`, a node's figure from among those of its one of `spans`.
   Out: an expression for the list of what each key's splits added to the row's score.
   All trees go down a level at a time, and those that have reached a leaf drop out. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lists.sql" import at_bigint, filter, let, list_sum, reduce, repeat, series, struct, sum_where, transform %}
{% from "score/compile/packed_ensemble.sql" import child, slot, with_lists, with_table %}
{% set size = table.roots | length // n_groups %}
{% set width = keys | length or 1 %}
{% set before = "0" if n_groups == 1 else chosen ~ " * " ~ size %}
{% macro splits(positions, list) %}{{ filter(transform(positions, "sqltree_at", at_bigint(list, "sqltree_at")), "sqltree_code", slot(table, "sqltree_code") ~ " > 1") }}{% endmacro %}
{% if classes is none %}
{% set moves = transform("sqltree_children", "sqltree_at", at_bigint("sqltree_figures", "sqltree_at")) %}
{% else %}
{% set first = shifted("sqltree_span", span_bits) %}
{% set entries = series(first, first ~ " + (sqltree_span & " ~ (2 ** span_bits - 1) ~ ")") %}
{% set own = "CASE WHEN " ~ at_bigint("sqltree_classes", "sqltree_entry") ~ " = " ~ chosen ~ " THEN " ~ at_bigint("sqltree_figures", "sqltree_entry") ~ " ELSE 0e0 END" %}
{% set moves = transform(transform("sqltree_children", "sqltree_at", at_bigint("sqltree_spans", "sqltree_at")), "sqltree_span", list_sum(transform(entries, "sqltree_entry", own))) %}
{% endif %}
{% set start = struct({"splits": splits(series(before ~ " + 1", before ~ " + " ~ size), "sqltree_roots"), "sums": repeat("0e0", width)}) %}
{% set turn = struct({"splits": series(1, 1), "sums": repeat("0e0", 1)}) %}
{% set added = at_bigint("sqltree_so_far.sums", "sqltree_key + 1") ~ " + " ~ sum_where("sqltree_moves", "sqltree_tested", "sqltree_key") ~ " / " ~ divisor %}
{% set lists = {"roots": table.roots, "figures": figures, "classes": classes, "spans": spans} %}
{% call with_table(table, keys) %}
{% call with_lists(lists) %}
{% call reduce(repeat(turn, table.heights | max), start, "sqltree_so_far", "sqltree_turn") %}
{% call let(transform("sqltree_so_far.splits", "sqltree_n", child(table, "sqltree_n")), "sqltree_children") %}
{% call let(transform("sqltree_so_far.splits", "sqltree_n", "(" ~ slot(table, "sqltree_n") ~ " - 2) % " ~ width), "sqltree_tested") %}
{% call let(moves, "sqltree_moves") %}
{{ struct({"splits": splits("sqltree_children", "sqltree_codes"), "sums": transform(series(0, width - 1), "sqltree_key", added)}) }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
{%- endcall %}.sums
{%- endcall %}
{%- endcall %}
