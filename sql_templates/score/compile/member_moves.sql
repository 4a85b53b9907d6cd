{# In: the `keys`, `table`, `roots`, `heights`, `n_groups` and `divisor` of score/compile/member_sums.sql; `figures`, for each
   node its worth less its parent's. Where rows differ in the class that they are asked about, `chosen` is its position,
   which picks a group of trees; or, given `classes`, a node's figure from among those of its one of `spans`.
   Out: an expression for the list of what each key's splits added to the row's score.
   All trees go down a level at a time, and those that have reached a leaf drop out. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lookup.sql" import each, far, fold, given, repeat, run, struct, those, total, total_of %}
{% from "score/compile/members.sql" import child, knowing, slot %}
{% set size = roots | length // n_groups %}
{% set width = keys | length or 1 %}
{% set before = "0" if n_groups == 1 else chosen ~ " * " ~ size %}
{% macro splits(positions, list) %}{{ those(each(positions, "sqltree_at", far(list, "sqltree_at")), "sqltree_code", "sqltree_code >= 0") }}{% endmacro %}
{% if classes is none %}
{% set moves = each("sqltree_children", "sqltree_at", far("sqltree_figures", "sqltree_at")) %}
{% else %}
{% set first = shifted("sqltree_span", span_bits) %}
{% set entries = run(first, first ~ " + (sqltree_span & " ~ (2 ** span_bits - 1) ~ ")") %}
{% set own = "CASE WHEN " ~ far("sqltree_classes", "sqltree_entry") ~ " = " ~ chosen ~ " THEN " ~ far("sqltree_figures", "sqltree_entry") ~ " ELSE 0e0 END" %}
{% set moves = each(each("sqltree_children", "sqltree_at", far("sqltree_spans", "sqltree_at")), "sqltree_span", total(each(entries, "sqltree_entry", own))) %}
{% endif %}
{% set start = struct({"splits": splits(run(before ~ " + 1", before ~ " + " ~ size), "sqltree_roots"), "sums": repeat("0e0", width)}) %}
{% set turn = struct({"splits": run(1, 1), "sums": repeat("0e0", 1)}) %}
{% set added = far("sqltree_so_far.sums", "sqltree_key + 1") ~ " + " ~ total_of("sqltree_moves", "sqltree_tested", "sqltree_key") ~ " / " ~ divisor %}
{% set lists = {"codes": table.codes, "roots": roots, "figures": figures, "classes": classes, "spans": spans | default(none)} %}
{% call knowing(keys, lists) %}
{% call fold(repeat(turn, heights | max), start, "sqltree_so_far", "sqltree_turn") %}
{% call given(each("sqltree_so_far.splits", "sqltree_n", child(table, "sqltree_n")), "sqltree_children") %}
{% call given(each("sqltree_so_far.splits", "sqltree_n", slot(table, "sqltree_n") ~ " % " ~ width), "sqltree_tested") %}
{% call given(moves, "sqltree_moves") %}
{{ struct({"splits": splits("sqltree_children", "sqltree_codes"), "sums": each(run(0, width - 1), "sqltree_key", added)}) }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
{%- endcall %}.sums
{%- endcall %}
