{# A column as one number of `type`, from a `key` of keys.py: the count of its `cuts` below the value, by binary
   search; the position from 0 of the first of its `tests` that holds or of the value among its `categories` (-1 if there is
   none), or else the value itself. A missing value gives NULL. #}
{% from "score/compile/lists.sql" import at, let, list_of, position_of, reduce, typed_list %}
{% macro key_of(key, type) -%}
CAST(CASE WHEN {{ key.missing }} THEN NULL
{%- if key.cuts is defined %} ELSE {% call let(typed_list(key.cuts, key.type), "sqltree_cuts") -%}
    {% call reduce(list_of(key.steps), "0", "sqltree_below", "sqltree_step") -%}
    CASE WHEN {{ key.value }} > {{ at("sqltree_cuts", "sqltree_below + sqltree_step") }} THEN sqltree_below + sqltree_step ELSE sqltree_below END
    {%- endcall %}
{%- endcall %}
{%- elif key.tests is defined %}{% for test in key.tests %} WHEN {{ test }} THEN {{ loop.index0 }}{% endfor %} ELSE -1
{%- elif key.categories is defined %} ELSE coalesce({{ position_of(typed_list(key.categories, key.type), key.value) }}, 0) - 1
{%- else %} ELSE {{ key.value }}
{%- endif %} END AS {{ type }})
{%- endmacro %}
