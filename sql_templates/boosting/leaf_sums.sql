{#- In: the work table `rows`, at their leaves. Out: the sums of the rows that did not grow the trees, by node and role. -#}
{% import "engine.sql" as engine %}
{% import loss as formulas with context %}
SELECT node, role, count(*) AS n, sum(w) AS w,
  sum({{ engine.whole("w * " ~ formulas.gradient("y", "score")) }}) AS g,
  sum({{ engine.whole("w * " ~ formulas.hessian("y", "score")) }}) AS h,
  sum(CASE WHEN role = {{ Role.HELD_OUT.value }} THEN {{ engine.whole("w * " ~ formulas.loss("y", "score")) }} ELSE 0e0 END) AS loss
FROM {{ rows }}
WHERE role > {{ Role.GROWS.value }}
GROUP BY node, role
