{#- The held-out `predictions` of some folds, each with its weight as a `share` of the greatest.
    Under an exposure, `w` is the row's own weight times that. -#}
{% macro held_out_rows(predictions, folds, has_exposure) -%}
{% set weight = "w / exposure" if has_exposure else "w" %}
(SELECT *, {{ weight }} / (SELECT max({{ weight }}) FROM {{ predictions }}) AS share FROM {{ predictions }} WHERE fold IN ({{ folds | join(", ") }}))
{%- endmacro %}

{# Each fold's own constant prediction. #}
{% macro baseline(by_fold) %}CASE fold{% for fold, value in by_fold.items() %} WHEN {{ fold }} THEN {{ value | literal }}{% endfor %} END{% endmacro %}
