{#- In: `visits`. Out: for each group of `keys`, the powers of two that bring its weights, and each of some `terms`
    less its least value, between 0 and 1. Sums in fixed point need that. -#}
{% macro unit(x) %}CASE WHEN {{ x }} > 0 THEN power(2e0, ceil(log2({{ x }}))) ELSE 1e0 END{% endmacro %}
SELECT {{ keys }}, {{ unit("max(w)") if weighted else "1e0" }} AS w_unit
{% for name, x in terms.items() %}
  , min({{ x }}) AS {{ name }}_low, max({{ x }}) AS {{ name }}_high, {{ unit("max(%s) - min(%s)" | format(x, x)) }} AS {{ name }}_unit
{% endfor %}
FROM visits
GROUP BY {{ keys }}
