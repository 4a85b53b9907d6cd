{#- In: the `figures` of the best edges between bins, all `cuts` and their `best`. Out: a row for each pair, with
    its best edge if it has one, and the bins that could hold or adjoin a cut that matters. -#}
SELECT figures.*, best.pair AS bounded_pair, best_upper_bound AS upper_bound, open_bins, open_weight
FROM best LEFT JOIN figures ON figures.pair = best.pair LEFT JOIN (
  SELECT pair, array_agg(v) AS open_bins, sum(bin_weight) AS open_weight
  FROM cuts JOIN best USING (pair)
  WHERE upper_bound >= coalesce(to_beat, -1e0)
  GROUP BY pair
) AS opened ON opened.pair = best.pair
