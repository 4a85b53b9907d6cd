{#- In: the hashed rows in `source`. Out: each with a random ticket, and the stratum that it is dealt with.
    Rows with the same features share both, unless they repeat by nature. The target has no say in a ticket beyond
    the order of such rows, so adding a constant to it changes nothing. -#}
{% import "engine.sql" as engine %}
{% set alike = "PARTITION BY " ~ scope.keys ~ "draw, redraw" %}
{% set copy = "row_number() OVER (" ~ alike ~ " ORDER BY y" ~ (", w" if weighted else "") ~ ")" %}
SELECT *,
{% if scope.has_repeats %}
  CASE WHEN {{ scope.is_natural }} THEN {{ engine.hash(["draw", copy]) }} ELSE draw END AS {{ scope.name }}_ticket,
  {{ "CASE WHEN %s THEN y ELSE min(y) OVER (%s) END" | format(scope.is_natural, alike) if by_class else "0" }} AS {{ scope.name }}_stratum
{% else %}
  draw AS {{ scope.name }}_ticket, {{ "y" if by_class else "0" }} AS {{ scope.name }}_stratum
{% endif %}
FROM {{ source }}
