{#- In: held-out `predictions` of classes. Out: one row, with the weight of the `pairs` of a `positive` row and another,
    and of those that are ranked rightly, ties counting half (Mann and Whitney).
    Pairs lie within a fold: the folds' models differ in level, which would make noise look worse than chance. -#}
{% import "engine.sql" as engine %}
{% from "held_out/rows.sql" import held_out_rows %}
{% set units = "CAST(ceil(share * 16777216) AS BIGINT)" %}
SELECT {{ engine.steady_sum("positives / whole * ((up_to - negatives * 0.5e0) / whole)") }} AS concordant,
  {{ engine.steady_sum("positives / whole * (in_fold / whole)") }} AS pairs
FROM (
  SELECT positives, negatives, sum(negatives) OVER (PARTITION BY fold ORDER BY score ASC) AS up_to,
    sum(negatives) OVER (PARTITION BY fold) AS in_fold, CAST(sum(positives + negatives) OVER () AS DOUBLE) AS whole
  FROM (
    SELECT fold, p{{ positive }} AS score,
      CAST(sum(CASE WHEN y = {{ positive }} THEN {{ units }} ELSE 0 END) AS BIGINT) AS positives,
      CAST(sum(CASE WHEN y = {{ positive }} THEN 0 ELSE {{ units }} END) AS BIGINT) AS negatives
    FROM {{ held_out_rows(predictions, folds, has_exposure) }} AS held_out
    GROUP BY fold, p{{ positive }}
  ) AS by_score
) AS ranked
