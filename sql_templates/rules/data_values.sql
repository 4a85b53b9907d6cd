{#- In: the values `seen` in each tree's training rows, and `cuts` (cut, node, f, v), each the midpoint of a split in
    the tree whose root is `node`. Out: for each cut, the greatest of those values that does not exceed it. -#}
SELECT cut, {{ "below" if key.is_double else "CAST(below AS STRING) AS below" }} FROM (
  SELECT cut, max(CASE WHEN cut < 0 THEN v END) OVER (PARTITION BY node, f ORDER BY v ASC NULLS LAST, cut ASC ROWS UNBOUNDED PRECEDING) AS below
  FROM (
    SELECT node, f, v, -1 AS cut FROM seen
    UNION ALL
    SELECT node, f, CAST(v AS {{ key.shared_type }}) AS v, cut FROM {{ cuts }}
  ) AS merged
) AS running
WHERE cut >= 0
