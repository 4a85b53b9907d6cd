{#- What the templates of ensembles share. -#}
{% import "engine.sql" as engine %}

{# A row's luck in the draw that `salt` names: a number from 0 below 1, which its own values decide. #}
{% macro luck(salt) %}({{ engine.hash(["draw + " ~ salt]) }} / 9223372036854775808e0){% endmacro %}

{# The shared rows, with the columns that the table leaves out where they are the same in every row. #}
{% macro shared(rows) -%}
(SELECT *{{ ", 0 AS part" if not rows.has_held }}{{ ", " ~ rows.unit | literal ~ " AS w" if not rows.has_weights }} FROM {{ rows.table }}) AS shared_rows
{%- endmacro %}

{# A sum that the order of the rows has no say in: whole numbers below 2^53 add up without rounding. #}
{% macro total(x) %}coalesce(sum({{ engine.whole(x) }}), 0e0){% endmacro %}

{# The same with 30 more bits, since one outlier of the target can make every other row's loss less than 1. #}
{% macro fine_total(x) %}({{ total(x) }} + {{ total("(" ~ x ~ " - " ~ engine.whole(x) ~ ") * 1073741824e0") }} / 1073741824e0){% endmacro %}
