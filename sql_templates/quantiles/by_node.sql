{# In: `targets`, a table of quantiles/targets.sql; `owners`, which gives each `stop` the nodes that count its rows, each
   with a `centre`, the `width` of its bins, and the level of its `tail`; `steps`, the whole number that the greatest
   weight becomes, so that sums are exact in any order.
   Out: for each node, at that level, the median and one less that level, the least y at which the running weight reaches that share of the node's, and the
   least at which it passes it. A histogram finds the bins that hold them, so only those bins' rows are sorted. #}
{% import "engine.sql" as engine %}
{% set visits %}(
    SELECT node, y, {{ "greatest(1, CAST(round(w / heaviest * " ~ steps ~ ") AS BIGINT))" if weighted else "1" }} AS w,
        CAST({{ engine.floor("greatest(" ~ -max_bin ~ ", least(" ~ max_bin ~ ", (y - centre) / width))") }} AS INTEGER) AS bin
    FROM {{ targets }} JOIN {{ owners }} USING (stop)
{% if weighted %}
    CROSS JOIN (SELECT max(w) AS heaviest FROM {{ targets }}) AS scale
{% endif %}
) AS visits{% endset %}
WITH bins AS (
    SELECT node, bin, CAST(sum(w) AS BIGINT) AS w FROM {{ visits }} GROUP BY node, bin
),
running AS (
    SELECT node, bin, w,
        sum(w) OVER (PARTITION BY node ORDER BY bin ASC) - w AS below, sum(w) OVER (PARTITION BY node) AS total
    FROM bins
),
goals AS (
    SELECT node, bin, below, w, side, total * (level - {{ tolerance | literal }}) AS low, total * (level + {{ tolerance | literal }}) AS high
    FROM running JOIN (
        SELECT node, side, 0.5e0 + side * (0.5e0 - tail) AS level
        FROM (SELECT DISTINCT node, tail FROM {{ owners }}) AS tails CROSS JOIN (VALUES (-1), (0), (1)) AS sides (side)
    ) AS levels USING (node)
),
cells AS (
    SELECT node, side, bin, below, low, high, y, CAST(sum(visits.w) AS BIGINT) AS w
    FROM {{ visits }} JOIN goals USING (node, bin)
    WHERE below <= high AND below + goals.w >= low
    GROUP BY node, side, bin, below, low, high, y
),
ranked AS (
    SELECT node, side, low, high, y, below + sum(w) OVER (PARTITION BY node, side, bin ORDER BY y ASC) AS reached
    FROM cells
)
SELECT node, min(CASE WHEN reached >= low THEN y END) AS reaches, min(CASE WHEN reached > high THEN y END) AS passes
FROM ranked
GROUP BY node, side
ORDER BY node ASC, side ASC
