{# The traversal of an ensemble's trees, whose `table` has one BIGINT of `codes` for each node.

   From the highest bits down, a code holds the position of the node's first child, which the second follows; a cut, in
   `cut_bits`; and in `slot_bits`, the position of the key that it tests. A leaf is its own first child, and tests the
   first key, which is always 0. So a step has no branch, and a row that has reached a leaf stays there.

   Where all splits are thresholds, the cut is stored as its complement, so that adding a greater key to the code
   carries into the child's position. Otherwise the cut is an offset into the table's `bits`, from which the key
   picks 0 for the first child or 1 for the second.

   Each column has two keys. A missing value is 0 in the first, and `highest` in the second. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lists.sql" import at_bigint, bit_at, bit_list, let, list_of, number_list, transform %}
{% from "score/compile/key.sql" import key_of %}

{# The list of a row's keys, from an expression for the list of those of score/compile/key.sql. #}
{% macro key_list(table, plain) -%}
{% set scale = "" if table.bits else " * " ~ 2 ** table.slot_bits %}
{% set lists = [list_of(["CAST(0 AS BIGINT)"])] %}
{% for missing in (0, table.highest) %}
{% set _ = lists.append(transform("sqltree_all", "sqltree_k", "coalesce(sqltree_k + 2, " ~ missing ~ ")" ~ scale)) %}
{% endfor %}
{% call let(plain, "sqltree_all") %}flatten({{ list_of(lists) }}){% endcall %}
{%- endmacro %}

{% macro plain_keys(keys) -%}
{% set listed = [] %}
{% for key in keys %}{% set _ = listed.append(key_of(key, "BIGINT")) %}{% endfor %}
{{ list_of(listed or ["CAST(0 AS BIGINT)"]) }}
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
{% call let(key_list(table, plain_keys(keys)), "sqltree_keys") %}
{% call with_lists({"codes": table.codes}) %}
{% if table.bits %}{% call let(bit_list(table.bits), "sqltree_bits") %}{{ body }}{% endcall %}{% else %}{{ body }}{% endif %}
{%- endcall %}
{%- endcall %}
{%- endmacro %}

{% macro slot(table, code) %}({{ code }} & {{ 2 ** table.slot_bits - 1 }}){% endmacro %}

{% macro first_child(table, code) %}{{ shifted(code, table.slot_bits + table.cut_bits) }}{% endmacro %}

{# The position of the child that a row takes at the node of this `code`. #}
{% macro child(table, code) -%}
{% set key = at_bigint("sqltree_keys", slot(table, code)) %}
{% if table.bits -%}
{{ first_child(table, code) }} + {{ bit_at("sqltree_bits", "(" ~ shifted(code, table.slot_bits) ~ " & " ~ (2 ** table.cut_bits - 1) ~ ") + " ~ key) }}
{%- else -%}
{{ first_child(table, code ~ " + " ~ key) }}
{%- endif %}
{%- endmacro %}
