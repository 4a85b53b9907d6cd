{#- In: `branches`, one for each category, and the `totals` of their sequences.
    Out: each pair's F ratio (one-way ANOVA): the variation between categories over that within, by degree of freedom.
    It is near 1 for a feature that only tells rows apart. Where categories hold a row or two, and so say little
    about the variation within them, the node's own makes up the estimate. -#}
{% import variation_criterion as variation %}
SELECT pair, CASE WHEN inside > 0 THEN explained / (k - 1) * (n_rows - k + sqrt(k)) / inside ELSE 0 END AS f_ratio
FROM (
  SELECT pair, k, n_rows, {{ variation.loss(total) }} - children_loss AS explained, total_variation - explained + total_variation / n_rows * sqrt(k) AS inside
  FROM (
    SELECT pair, variant, count(*) AS k, sum({{ variation.loss(branch) }}) AS children_loss FROM branches GROUP BY pair, variant
  ) AS summed JOIN totals USING (pair, variant)
  WHERE k > 1
) AS variations
