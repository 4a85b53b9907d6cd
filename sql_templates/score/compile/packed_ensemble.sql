{# The traversal of an ensemble's trees, whose `table` has one BIGINT of `codes` for each node.

   From the highest bits down, a code holds the position of the node's first child, which the second follows; a cut, in
   `cut_bits`; and in `slot_bits`, the position of the key that it tests. A leaf is its own first child, and tests the
   first key, which is always 0. So a step has no branch, and a row that has reached a leaf stays there.

   Where all splits are thresholds, the cut is stored as its complement, so that adding a greater key to the code
   carries into the child's position. Otherwise the cut is an offset into the bits of the table's 32-bit `words`,
   from which the key picks 0 for the first child or 1 for the second.

   Each column has two keys. A missing value is 0 in the first, and `highest` in the second. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lists.sql" import at_bigint, let, list_of, number_list, transform %}
{% from "score/compile/key.sql" import key_of %}

{# A `key` of score/compile/key.sql as the table takes it. #}
{% macro table_key(table, key, missing) %}coalesce({{ key }} + 2, {{ missing }}){{ "" if table.words else " * " ~ 2 ** table.slot_bits }}{% endmacro %}

{% macro key_list(table, keys) -%}
{% set plain, zero = [], "CAST(0 AS BIGINT)" %}
{% for key in keys %}{% set _ = plain.append(key_of(key, "BIGINT")) %}{% endfor %}
{% set low = transform("sqltree_all", "sqltree_k", table_key(table, "sqltree_k", 0)) %}
{% set high = transform("sqltree_all", "sqltree_k", table_key(table, "sqltree_k", table.highest)) %}
{% call let(list_of(plain or [zero]), "sqltree_all") %}flatten({{ list_of([list_of([zero]), low, high]) }}){% endcall %}
{%- endmacro %}

{# The caller's expression, in which `sqltree_<name>` stands for each of the constant `lists`.
   Constants are handed to a lambda, since DuckDB would build one inside a loop anew at each step. #}
{% macro with_lists(lists) -%}
{% set inner = namespace(sql=caller()) %}
{% for name, values in lists.items() if values is not none %}
{% set inner.sql %}{% call let(number_list(values, "DOUBLE" if name in ("figures", "starts") else "BIGINT"), "sqltree_" ~ name) %}
{{ inner.sql }}{% endcall %}{% endset %}
{% endfor %}
{{ inner.sql }}
{%- endmacro %}

{# The caller's expression, in which it can use `child`. #}
{% macro with_table(table, keys) -%}
{% set body = caller() %}
{% call let(key_list(table, keys), "sqltree_keys") %}
{% call with_lists({"codes": table.codes, "words": table.words or none}) %}{{ body }}{% endcall %}
{%- endcall %}
{%- endmacro %}

{% macro slot(table, code) %}({{ code }} & {{ 2 ** table.slot_bits - 1 }}){% endmacro %}

{% macro first_child(table, code) %}{{ shifted(code, table.slot_bits + table.cut_bits) }}{% endmacro %}

{# The position of the child that a row takes at the node of this `code`. #}
{% macro child(table, code) -%}
{% set key = at_bigint("sqltree_keys", slot(table, code)) %}
{% if table.words -%}
{% set bit = "((" ~ shifted(code, table.slot_bits) ~ " & " ~ (2 ** table.cut_bits - 1) ~ ") + " ~ key ~ ")" %}
{{ first_child(table, code) }} + ({{ shifted(at_bigint("sqltree_words", shifted(bit, 5) ~ " + 1"), bit ~ " & 31") }} & 1)
{%- else -%}
{{ first_child(table, code ~ " + " ~ key) }}
{%- endif %}
{%- endmacro %}
