{# In: `rows`, the `name` of an ordered column, and the `text` of a `value` of it. Out: in order, its values and their
   rows. Of more than `count`, they are put in that many groups of about equally many rows, and each gives its median. #}
WITH counted AS (SELECT {{ name }} AS value, count(*) AS n FROM {{ rows }} GROUP BY {{ name }}),
ranked AS (
    SELECT *, sum(n) OVER (ORDER BY value ASC) AS so_far, sum(n) OVER () AS total, count(*) OVER () AS n_values
    FROM counted
    WHERE value IS NOT NULL
),
grouped AS (
    SELECT *, CASE WHEN n_values <= {{ count }} THEN so_far ELSE floor({{ count }} * (so_far - n * 0.5e0) / total) END AS bin FROM ranked
),
medians AS (
    SELECT min(CASE WHEN 2 * (so_far - before) >= size THEN value END) AS value, sum(n) AS n
    FROM (SELECT *, min(so_far - n) OVER (PARTITION BY bin) AS before, sum(n) OVER (PARTITION BY bin) AS size FROM grouped) AS placed
    GROUP BY bin
    UNION ALL
    SELECT value, n FROM counted WHERE value IS NULL
)
SELECT {{ text }}, n FROM medians ORDER BY value ASC NULLS LAST
