-- The statement that finds the first split of five rows, as the learner renders it. Start reading here.
--
--     hours (x0)   1    2    3    4    5
--     passed (y)   no   no   yes  no   yes
--
-- `matrix` has those rows, each at node 0, with y as 0 or 1. `frontier` has that node's totals.
-- Above each step stands its template in sql_templates/, which says what comes in and what goes out.

WITH
-- count/node_rows.sql
node_rows AS (
SELECT node, y, x0
FROM matrix AS r
WHERE node BETWEEN 0 AND 0
),
-- count/values.sql
feature_values AS (
SELECT node, y, unnest([0]) AS f, unnest([x0]) AS v
FROM node_rows
),
-- count/single.sql
cells AS (
SELECT node, f, v, CAST(y = 0 AS DOUBLE) AS c0, CAST(y = 1 AS DOUBLE) AS c1
FROM feature_values
),
-- split/sequences.sql
sequences AS (
SELECT (node - 0) * 1 + f AS pair, v, c0, c1
FROM cells
WHERE v IS NOT NULL
),
-- split/node_sums.sql
sums AS (
SELECT (node - 0) * 1 + f AS pair, node_c0 AS t_c0, node_c1 AS t_c1,
  weight AS t_w, 0e0 AS missing
FROM frontier CROSS JOIN (VALUES (0)) AS features (f)
WHERE node BETWEEN 0 AND 0
),
-- split/totals.sql
totals AS MATERIALIZED (
SELECT *, 2 * t_c0 * t_c1 / (t_w + 1e-300) AS t_loss
FROM sums JOIN frontier ON node = 0 + (pair) // 1
),
-- split/running.sql
running AS (
SELECT *
  , floor(c0_c1 / 67108864) AS upto_c1, c0_c1 - upto_c1 * 67108864 AS upto_c0
FROM (
  SELECT *, lead(v) OVER () AS next_v
    , sum(c0 + 67108864 * c1) OVER (ROWS UNBOUNDED PRECEDING) AS c0_c1
  FROM (
    SELECT pair, v, c0, c1 FROM sequences
    UNION ALL
    SELECT pair, NULL, -t_c0, -t_c1 FROM totals
    ORDER BY pair ASC NULLS LAST, v ASC NULLS LAST
  )
)
WHERE CASE WHEN next_v < v THEN error('DuckDB did not keep the order of sorted rows') ELSE v IS NOT NULL END
),
-- split/sides.sql
sides AS (
SELECT *,
  upto_c0 AS l_c0, t_c0 - l_c0 AS r_c0,
  upto_c1 AS l_c1, t_c1 - l_c1 AS r_c1,
l_c0 + l_c1 AS l_w, r_c0 + r_c1 AS r_w
FROM running JOIN totals USING (pair)
),
-- split/cuts.sql
cuts AS MATERIALIZED (
SELECT pair, v, next_v, tolerance, l_c0, l_c1,
  CASE WHEN (next_v > v
    )
    THEN t_loss - 2 * l_c0 * l_c1 / (l_w + 1e-300) - 2 * r_c0 * r_c1 / (r_w + 1e-300)
  END AS loss_reduction
FROM sides
),
-- split/best.sql
best AS (
SELECT pair, max(loss_reduction) AS best_reduction, count(loss_reduction) AS n_cuts
FROM cuts
GROUP BY pair
),
-- split/winners.sql
winners AS (
SELECT *, t_c0 - l_c0 AS r_c0, t_c1 - l_c1 AS r_c1, l_c0 + l_c1 AS l_w, r_c0 + r_c1 AS r_w
FROM (
  SELECT pair, v, next_v, loss_reduction, n_cuts, l_c0, l_c1,
    row_number() OVER (PARTITION BY pair ORDER BY v ASC NULLS LAST, pair ASC NULLS LAST) AS tie_rank
  FROM cuts JOIN best USING (pair)
  WHERE loss_reduction >= best_reduction - tolerance
) AS tied JOIN totals USING (pair)
WHERE tie_rank = 1
),
-- split/binary.sql
binary_splits AS (
SELECT *, (l_w * log2(l_w + 1e-300) - (l_c0 * log2(l_c0 + 1e-300) + l_c1 * log2(l_c1 + 1e-300))) + (r_w * log2(r_w + 1e-300) - (r_c0 * log2(r_c0 + 1e-300) + r_c1 * log2(r_c1 + 1e-300))) AS children_entropy,
  2 * l_c0 * l_c1 / (l_w + 1e-300) + 2 * r_c0 * r_c1 / (r_w + 1e-300) AS children_gini,
  l_w * log2(l_w + 1e-300) + r_w * log2(r_w + 1e-300) AS branch_logs
FROM winners
)
-- split/figures.sql
SELECT *, CASE WHEN split_info > 0 THEN gain / split_info ELSE 0 END AS gain_ratio
FROM (
  SELECT pair, loss_reduction / weight AS improvement, (t_w - missing) / weight AS known_share, missing > 0 AS has_missing
    , ((t_w * log2(t_w + 1e-300) - (t_c0 * log2(t_c0 + 1e-300) + t_c1 * log2(t_c1 + 1e-300))) - children_entropy - 0) / weight AS gain,
    (t_w * log2(t_w + 1e-300) - branch_logs) / (t_w + 1e-300) AS split_info,
    children_gini / (t_w + 1e-300) AS gini_index
    , CAST(v AS DOUBLE) AS low
    , CAST(next_v AS DOUBLE) AS high
    , l_c0 AS l_c0
    , l_c1 AS l_c1
    , t_c0 AS t_c0
    , t_c1 AS t_c1
  FROM binary_splits
) AS figures
