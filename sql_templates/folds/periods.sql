{#- In: the training `relation`, and a row's `time`. Out: of `n` periods of about equal rows, each that has any, with
    its first and its last time. Rows of the same time share a period. -#}
SELECT period, min(moment) AS first_moment, max(moment) AS last_moment
FROM (
  SELECT moment, CAST(floor((sum(n) OVER (ORDER BY moment ASC) - n * 0.5e0) * {{ n }} / sum(n) OVER ()) AS INTEGER) AS period
  FROM (
    SELECT moment, count(*) AS n FROM (SELECT {{ time }} AS moment FROM {{ relation }}) AS timed
    WHERE moment IS NOT NULL GROUP BY moment
  ) AS by_moment
) AS ranked
GROUP BY period
ORDER BY period ASC
