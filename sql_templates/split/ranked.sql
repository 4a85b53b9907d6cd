{#- In: `means`. Out: the same, with each category's position `v` in the order of the means. For regression and two
    classes, some cut of that order is the best of all subsets.
    Rounding keeps the order of equal means from depending on the order of a sum. -#}
{% set ordered = "PARTITION BY node, f, variant ORDER BY floor(mean * 1e10 + 0.4142e0) ASC NULLS LAST, code ASC" %}
SELECT *, CAST(row_number() OVER ({{ ordered }}) AS INTEGER) AS v
{% if masks %}
  , CAST(count(*) OVER ({{ ordered }} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS INTEGER) AS m
{% endif %}
FROM means
