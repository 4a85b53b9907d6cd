{#- In: `visits` and their `scales`. Out: for each group of `keys`, its rows and weight, and the mean of each of
    `terms`; for the term `y`, also its range and its summed squared error.
    Sums are in fixed point, so that neither threads nor the order of the rows can change them. -#}
{% import "engine.sql" as engine %}
{% set share = "w / w_unit * " if weighted else "" %}
SELECT {{ keys }}, n, s0 * w_unit AS weight
{% for name in terms %}
  , {{ name }}_low + {{ name }}_sum / s0 * {{ name }}_unit AS {{ name }}_mean
{% endfor %}
{% if terms %}
  , abs(y_squares - y_sum * y_sum / s0) * w_unit * y_unit * y_unit AS squares, y_low, y_high
{% endif %}
FROM (
  SELECT {{ keys }}, count(*) AS n, {{ engine.steady_sum("w / w_unit") if weighted else "CAST(count(*) AS DOUBLE)" }} AS s0
{% for name, x in terms.items() %}
    , {{ engine.steady_sum(share ~ "((%s - %s_low) / %s_unit)" | format(x, name, name)) }} AS {{ name }}_sum
{% endfor %}
{% if terms %}
    , {{ engine.steady_sum(share ~ "((y - y_low) / y_unit) * ((y - y_low) / y_unit)") }} AS y_squares
{% endif %}
  FROM visits JOIN scales USING ({{ keys }})
  GROUP BY {{ keys }}
) AS sums JOIN scales USING ({{ keys }})
