{#- In: a tree's held-out `predictions`. Out: for each node where rows of the `folds` stopped, their `weight` and the
    `total` of their target: for each class its weight, or else the number on a scale from 0 to 1. -#}
{% import "engine.sql" as engine %}
{% set share = "least(1e0, w / " ~ weight_unit | literal ~ ")" %}
{% set scaled = "greatest(0e0, least(1e0, (y - %s) / %s))" | format(low | literal, span | literal) %}
SELECT node, {{ "y" if by_class else "0" }} AS label, {{ engine.steady_sum(share) }} AS weight,
  {{ engine.steady_sum(share if by_class else share ~ " * " ~ scaled) }} AS total
FROM {{ predictions }}
WHERE fold IN ({{ folds | join(", ") }}){{ " AND y >= 0" if by_class }}
GROUP BY node{{ ", y" if by_class }}
ORDER BY node ASC, label ASC
