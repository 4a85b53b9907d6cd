{#- The variance:  Var(D) = Σ y² / |D| - (Σ y / |D|)². -#}

{# |D| Var(D), without Σ y², which no split changes. #}
{% macro loss(D) %}CASE WHEN {{ D.w }} > 0 THEN -{{ D.s }} * {{ D.s }} / {{ D.w }} ELSE 0 END{% endmacro %}

{# The loss of both sides is concave in the left one's (w, s). A part of the bin differs in s from its share by at
   most sqrt(w * the bin's squared error) / 2. That gives a parallelogram, whose worst corner is a bound. So is the
   loss of the sides without the bin. #}
{% macro least_loss(bin, before, after, total) -%}
{% set slack = "sqrt(abs(%s * ss - %s * %s) + 1e-12 * %s * ss) / 2" | format(bin.w, bin.s, bin.s, bin.w) %}
greatest({{ loss(before) }} + {{ loss(after) }} - ss, least(
  {{ worse_corner(before.w, before.s, total, slack) }},
  {{ worse_corner(after.w, after.s, total, slack) }}))
{%- endmacro %}

{# The loss of a cut with one side (w, s ± slack), where `gap` is that side's distance from its share of the total. #}
{% macro worse_corner(w, s, total, slack) -%}
{% set gap = "(abs(%s - %s * %s / %s) + %s)" | format(s, w, total.s, total.w, slack) %}
CASE WHEN {{ w }} > 0 AND {{ w }} < {{ total.w }} THEN {{ total.loss }} - {{ gap }} * {{ gap }} * {{ total.w }} / ({{ w }} * ({{ total.w }} - {{ w }})) ELSE -1e300 END
{%- endmacro %}
