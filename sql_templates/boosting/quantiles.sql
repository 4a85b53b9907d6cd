{#- In: a query of `residuals` (leaf, residual, w). Out: each leaf's weighted `quantile` of them. -#}
SELECT leaf, min(residual) AS step
FROM (
  SELECT leaf, residual, sum(w) OVER (PARTITION BY leaf ORDER BY residual ASC) AS up_to, sum(w) OVER (PARTITION BY leaf) AS whole
  FROM ({{ residuals }}) AS residuals
) AS ranked
WHERE up_to >= {{ quantile | literal }} * whole
GROUP BY leaf
