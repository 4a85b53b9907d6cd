{# In: `keys`, how each tested column becomes a number; the node to `start` from; `lists`, by node number:
   - `tested`, the position of its key (0 at a leaf), and `heights`, the most steps that a row takes from it;
   - where a known key goes: to `low` if it is at most the one of `cuts`; to the one of `targets` if it is among
     `named`; otherwise to `other`, which is the node itself where a row stays;
   - `spread`, all the nodes that a missing key goes to, and `shares`, the part of such a row that each gets;
   - `offsets`, the position in the list `figures` after which, and after any `skipped`, it has `width` of its own.
   Out: an expression for the list of a row's figures, each the sum over its parts of weight times figure.
   The tree is handed to a lambda, since DuckDB would build a constant inside the loop anew at each step. #}
{% from "score/compile/lists.sql" import at, constant, let, list_of, list_sum, numbers, position_of, reduce, repeat, struct, transform %}
{% from "score/compile/key.sql" import key_of %}
{% set types = {"cuts": "DOUBLE", "shares": "DOUBLE", "figures": "DOUBLE", "named": "DOUBLE[]", "targets": "INT[]", "spread": "INT[]"} %}
{% macro of(name, number="sqltree_part.node") %}{{ at("sqltree_tree." ~ name, number) }}{% endmacro %}
{% macro part(node, weight) %}{{ struct({"node": node, "weight": weight}) }}{% endmacro %}

{% set listed = [] %}
{% for key in keys %}{% set _ = listed.append(key_of(key, "DOUBLE")) %}{% endfor %}
{% set key = at("sqltree_keys", of("tested")) %}
{% set next -%}
CASE WHEN {{ key }} <= {{ of("cuts") }} THEN {{ of("low") }}
{%- if "named" in lists %} WHEN {{ of("low") }} = 0 THEN coalesce({{ at(of("targets"), position_of(of("named"), key)) }}, {{ of("other") }})
{%- endif %} ELSE {{ of("other") }} END
{%- endset %}
{% set moved -%}
CASE
    WHEN {{ of("tested") }} = 0 THEN {{ list_of(["sqltree_part"]) }}
    WHEN {{ key }} IS NULL THEN {{ transform(of("spread"), "sqltree_child", part("sqltree_child", "sqltree_part.weight * " ~ of("shares", "sqltree_child"))) }}
    ELSE {{ list_of([part(next, "sqltree_part.weight")]) }}
END
{%- endset %}
{% set whole = list_of([part(start, "1e0")]) %}
{% set stopped -%}
{% call reduce(repeat(whole, of("heights", start)), whole, "sqltree_parts", "sqltree_turn") -%}
flatten({{ transform("sqltree_parts", "sqltree_part", moved) }})
{%- endcall %}
{%- endset %}
{% call let(constant(lists, types), "sqltree_tree") %}
{% call let(list_of(listed or ["0e0"]), "sqltree_keys") %}
{% call let(stopped, "sqltree_stops") %}
{{ transform(numbers(width), "sqltree_k", list_sum(transform("sqltree_stops", "sqltree_part", "sqltree_part.weight * " ~ of("figures", of("offsets") ~ skipped ~ " + sqltree_k")))) }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
