{#- In: `unplaced` sequences. Out: each with its missing values last (variant 0) and, if it has any, first (1). -#}
SELECT *, 0 AS variant, CASE WHEN v IS NULL THEN 1 ELSE 0 END AS place FROM unplaced
UNION ALL
SELECT *, 1 AS variant, CASE WHEN v IS NULL THEN -1 ELSE 0 END AS place
FROM unplaced JOIN (SELECT DISTINCT pair FROM unplaced WHERE v IS NULL) AS with_missing USING (pair)
