{#- Hashes of a row of the training `data`. They stand in for random numbers, so that neither threads nor the order
    of the rows can change a fold. The target is never hashed, so adding a constant to it changes none either. -#}
{% import "engine.sql" as engine %}

{# Of its features and its group. Numbers are taken as DOUBLE, so that 7 and 7.0 give the same. #}
{% macro row_hash(data, salt=[]) -%}
{% set columns = namespace(all=["g"] if data.by else []) %}
{% for column in data.features %}
{% set columns.all = columns.all + [("CAST(x%d AS DOUBLE)" if column.kind == "numeric" else "x%d") | format(loop.index0)] %}
{% endfor %}
{{ engine.hash(columns.all + (salt or [0])) }}
{%- endmacro %}
