{#- A row of the binned table as a list of its cells, one for each feature. -#}
{% import "engine.sql" as engine %}
{% macro cell(cells, f) %}CAST(CAST(c{{ f }} AS INTEGER) + {{ cells.first[f] }} AS {{ engine.small(cells.size) }}){% endmacro %}

{# Without the cells that are `skipped`, which has one for each feature, or else -1. #}
{% macro cell_list(cells, skipped=[]) -%}
{% set items = namespace(all=[]) %}
{% for f in range(cells.n_features) %}
{% set is_sparse = skipped and skipped[f] >= 0 %}
{% set items.all = items.all + ["nullif(%s, %d)" | format(cell(cells, f), skipped[f]) if is_sparse else cell(cells, f)] %}
{% endfor %}
{% if not items.all %}{{ engine.array(["0"]) }}
{%- elif skipped and skipped | max >= 0 %}{{ engine.without_nulls(engine.array(items.all)) }}
{%- else %}{{ engine.array(items.all) }}{% endif %}
{%- endmacro %}

{# A random number from 0 below 1, which only the `key` and the `salt` decide. #}
{% macro uniform(key, salt) %}({{ engine.hash([key, salt]) }} / 9223372036854775808e0){% endmacro %}

{# A row's weight as a whole number, of which `unit` make 1, under the classes' `factors`. #}
{% macro whole_weight(weight, label, factors, unit) -%}
{% set factor = " * " ~ engine.item(factors | list + [1], label ~ " + 1", "DOUBLE") if factors else "" %}
ceil({{ weight }}{{ factor }} * {{ unit | literal }}) * 1e0
{%- endmacro %}
