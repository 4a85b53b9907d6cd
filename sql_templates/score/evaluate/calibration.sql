{# In: `cutoffs`, a table of score/evaluate/cutoffs.sql; a class's `position`; `n_bins`.
   Out: for bins of about equally many rows, the lowest first: the least and greatest probability, the rows, their mean
   probability, and the share of them that is of the class. Rows of one probability share the bin of the first. #}
SELECT min(probability) AS lowest, max(probability), sum(n), sum(n * probability) / sum(n), sum(hits) / sum(n)
FROM (SELECT *, least(1e0, min(n) OVER ()) AS unit FROM {{ cutoffs }} WHERE position = {{ position }}) AS own
GROUP BY greatest(1, ceil({{ n_bins }} * (n_all - n_above) / greatest(unit, n_all - unit)))
ORDER BY lowest ASC
