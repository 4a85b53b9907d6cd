{#- How rows become cells. A cell is the rows of one `node` with one value `v` of one feature `f`; `v` is NULL where
    the value is missing. It holds some of these sums, and with many classes there is a cell for each class `y`:

      w           the weight               c0, c1, ...   the weight of each class
      n           the number of rows       s, ss         the weighted sums of y and of y * y -#}

{# What one row adds to a sum. #}
{% macro term(stats, name) -%}
{% set weighted = "w * " if stats.weighted else "" %}
{{ {"n": "1e0", "w": "w" if stats.weighted else "1e0", "s": weighted ~ "y", "ss": weighted ~ "y * y"}.get(name)
  or weighted ~ "CAST(y = " ~ name[1:] ~ " AS DOUBLE)" }}
{%- endmacro %}

{# The sums over a group of rows. #}
{% macro of_rows(stats, names) -%}
{% for name in names %}
{%- if term(stats, name) == "1e0" %}CAST(count(*) AS DOUBLE)
{%- elif stats.classes | length == 2 and not stats.weighted %}CAST({{ "count(*) - " if name == "c0" }}sum(y) AS DOUBLE)
{%- else %}sum({{ term(stats, name) }})
{%- endif %} AS {{ name }}{{ ", " if not loop.last }}
{%- endfor %}
{%- endmacro %}

{# The sums over a group of cells. #}
{% macro of_cells(names, prefix="") -%}
{% for name in names %}sum({{ name }}) AS {{ prefix }}{{ name }}{{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{# A sum as it would be if `shift` were added to every y. #}
{% macro recentred(name) %}{{ {"s": "(s + shift * w)", "ss": "(ss + shift * (2 * s + shift * w))"}.get(name, name) }}{% endmacro %}
