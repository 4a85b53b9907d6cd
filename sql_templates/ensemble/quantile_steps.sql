{#- In: the `residuals` (leaf, residual, w). Out: each leaf's weighted `quantile` of them. -#}
SELECT leaf, min(residual) AS step
FROM (
  SELECT leaf, residual, sum(w) OVER (PARTITION BY leaf ORDER BY residual) AS upto, sum(w) OVER (PARTITION BY leaf) AS whole
  FROM residuals
) AS ranked
WHERE upto >= {{ quantile | literal }} * whole
GROUP BY leaf
