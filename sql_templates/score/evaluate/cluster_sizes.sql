{# In: a `relation`; over it, a row's `segment` and the columns that name its `entity`; one entity in `stride` is read.
   Out: for each segment, the mean over its rows of how many of them share the row's entity. #}
{% from "engine.sql" import hash %}
SELECT segment, sum(CASE WHEN is_named THEN 1e0 * n * n ELSE n END) / sum(n)
FROM (
    SELECT segment, is_named, count(*) AS n
    FROM (
        SELECT {{ segment }} AS segment, {{ hash(entity) }} AS entity, {{ entity | join(" IS NOT NULL OR ") }} IS NOT NULL AS is_named
        FROM {{ relation }}
    ) AS hashed
    WHERE entity % {{ stride }} = 0
    GROUP BY segment, entity, is_named
) AS counted
GROUP BY segment
