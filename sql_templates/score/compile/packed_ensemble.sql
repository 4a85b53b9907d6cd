{# The traversal of an ensemble's trees, whose `table` has one BIGINT of `codes` for each of its `n_nodes`.

   A leaf's code is negative. A split's holds, from the highest bits down: the position of its first child, which the
   second follows; in `cut_bits`, its cut; and in `slot_bits`, the place from 0 of the key that it tests and a last bit
   that marks a subset. A row takes the second child if its key is above the cut. At a subset, it does if the key's bit
   is set in the words of 32 bits that start so far past the last node.

   Each column has two keys, both from 1. A missing value is 0 among the first, and the highest among the second. #}
{% from "engine.sql" import shifted %}
{% from "score/compile/lists.sql" import at_bigint, let, list_of, number_list, transform %}
{% from "score/compile/key.sql" import key_of %}

{# The caller's expression, in which `sqltree_<name>` stands for each of the constant `lists` and for the row's `keys`.
   Constants are handed to a lambda, since DuckDB would build one inside a loop anew at each step. #}
{% macro with_lists(keys, lists) -%}
{% set listed = [] %}
{% for key in keys %}{% set _ = listed.append(key_of(key, "INT")) %}{% endfor %}
{% set both -%}
{% call let(list_of(listed or ["0"]), "sqltree_all") -%}
flatten({{ list_of([transform("sqltree_all", "sqltree_k", "coalesce(sqltree_k + 2, 0)"), transform("sqltree_all", "sqltree_k", "coalesce(sqltree_k + 2, 2147483647)")]) }})
{%- endcall %}
{%- endset %}
{% set inner = namespace(sql=caller()) %}
{% for name, values in lists.items() if values is not none %}
{% set inner.sql %}{% call let(number_list(values, "DOUBLE" if name in ("figures", "starts") else "BIGINT"), "sqltree_" ~ name) %}
{{ inner.sql }}{% endcall %}{% endset %}
{% endfor %}
{% call let(both, "sqltree_keys") %}
{{ inner.sql }}{% endcall %}
{%- endmacro %}

{% macro slot(table, code) %}{{ shifted(code ~ " & " ~ (2 ** table.slot_bits - 1), 1) }}{% endmacro %}

{# The position of the child that a row takes at the split of this `code`. #}
{% macro child(table, code) -%}
{% set key = at_bigint("sqltree_keys", slot(table, code) ~ " + 1") %}
{% set cut = "(" ~ shifted(code, table.slot_bits) ~ " & " ~ (2 ** table.cut_bits - 1) ~ ")" %}
{% set above = "CAST(" ~ key ~ " > " ~ cut ~ " AS BIGINT)" %}
{% set word = at_bigint("sqltree_codes", (table.n_nodes + 1) ~ " + " ~ cut ~ " + " ~ shifted(key, 5)) %}
{{ shifted(code, table.slot_bits + table.cut_bits) }} + {% if table.codes | length == table.n_nodes %}{{ above }}{% else -%}
CASE WHEN ({{ code }} & 1) = 0 THEN {{ above }} ELSE {{ shifted(word, key ~ " & 31") }} & 1 END
{%- endif %}
{%- endmacro %}
