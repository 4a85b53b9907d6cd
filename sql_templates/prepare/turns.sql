{#- In: the rows in `source`, with tickets. Out: each with its turn when they are dealt, stratum by stratum. Where
    there are rows enough for chance to even the parts out, the ticket itself will do, which spares a sort. -#}
{% set ticket = scope.name ~ "_ticket" %}
SELECT *,
{% if scope.is_stratified %}
  dense_rank() OVER ({{ "PARTITION BY fit " if scope.keys }}ORDER BY {{ scope.name }}_stratum, {{ ticket }}, redraw)
{% else %}
  {{ ticket }} % 1000003
{% endif %}
  AS {{ scope.name }}_turn
FROM {{ source }}
