{# In: the work relation. Out: the rows of each value of a numeric target, from the lowest. #}
SELECT CAST(y AS DOUBLE) AS value, count(*) AS n FROM {{ relation }} WHERE y IS NOT NULL GROUP BY y ORDER BY value ASC
