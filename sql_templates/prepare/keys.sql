{#- How an ordered feature becomes a number, and the number a cell of its grid. -#}
{% import "engine.sql" as engine %}

{% macro number(feature, column) -%}
{{ "x" ~ feature if column.kind == "numeric" else engine.units("x" ~ feature, column) }}
{%- endmacro %}

{% macro key(key) %}CAST({{ number(key.feature, key.source) }} AS {{ key.sql_type }}){% endmacro %}

{# A cell from 0 to `size` - 1 that never falls as x rises: linear, or logarithmic on both sides of the origin. #}
{% macro cell(grid, x, size, sql_type="INTEGER") -%}
{% set offset = "(CAST(" ~ x ~ " AS DOUBLE) - " ~ grid.origin | literal ~ ")" %}
{% if grid.is_logarithmic %}
{% set place = "sign" ~ offset ~ " * ln(1 + abs" ~ offset ~ " * " ~ grid.scale | literal ~ ") * " ~ grid.density | literal ~ " + " ~ grid.middle | literal %}
{% else %}
{% set place = offset ~ " * " ~ (grid.scale / (grid.size // size)) | literal %}
{% endif %}
{% if grid.is_closed -%}
CAST({{ engine.floor(place) }} AS {{ sql_type }})
{%- else -%}
CAST(CASE WHEN {{ x }} < {{ grid.low | literal }} THEN 0 WHEN {{ x }} > {{ grid.high | literal }} THEN {{ size - 1 }} ELSE {{ engine.floor(place) }} END AS {{ sql_type }})
{%- endif %}
{%- endmacro %}

{# The bin of x: that of its cell, or else one of equal width. #}
{% macro bin(bins, x, sql_type) -%}
{{ engine.item(bins.lookup, cell(bins.grid, x, bins.grid.size) ~ " + 1", sql_type) if bins.lookup else cell(bins.grid, x, bins.limit, sql_type) }}
{%- endmacro %}
