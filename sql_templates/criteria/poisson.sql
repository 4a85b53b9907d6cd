{#- Half the Poisson deviance, for counts:  Dev(D) = Σ y ln(y / mean) / |D|. -#}

{% macro row_term() %}y * ln(y + 1e-300){% endmacro %}

{# |D| Dev(D) is -Σ y ln(mean / centre), and terms that no split changes. A branch needs a count above 0. #}
{% macro loss(D) %}{{ of_sums(D.w, D.s, "NULL") }}{% endmacro %}

{% macro of_sums(w, s, if_none) -%}
CASE WHEN {{ w }} > 0 AND {{ s }} > -(1 - 1e-9) * {{ w }} * centre THEN -({{ w }} * centre + {{ s }}) * ln(1 + {{ s }} / ({{ w }} * centre)) ELSE {{ if_none }} END
{%- endmacro %}

{# The loss of both sides is concave in the left one's weight and count, and a part of the bin adds to each at most
   all that the bin has. So the least loss is at a corner. Next to an empty side, that is no bound. #}
{% macro least_loss(bin, before, after, total) -%}
{% set count = "(%s + %s * centre)" | format(bin.s, bin.w) %}
CASE WHEN {{ before.w }} > 0 AND {{ after.w }} > 0 THEN least(
{% for weight_left in (0, 1) %}
{% for count_left in (0, 1) %}
  {{ side(before, bin, count, weight_left, count_left) }} + {{ side(after, bin, count, 1 - weight_left, 1 - count_left) }}{{ "," if not (weight_left and count_left) }}
{% endfor %}
{% endfor %}
) ELSE -1e300 END
{%- endmacro %}

{% macro side(D, bin, count, has_weight, has_count) -%}
{{ of_sums("(%s + %d * %s)" | format(D.w, has_weight, bin.w), "(%s + %d * %s - %d * %s * centre)" | format(D.s, has_count, count, has_weight, bin.w), 0) }}
{%- endmacro %}
