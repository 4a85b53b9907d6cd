{# In: a relation, a cell, its `value` as a number, and the decimal `mark`.
   Out: the different cells, their different values, the different lengths of their fractions, and whether a
   fraction of several digits ends in 0. #}
SELECT count(*), count(DISTINCT number), count(DISTINCT length(fraction)), bool_or(fraction LIKE '_%0')
FROM (
    SELECT number, regexp_extract(cell, '[{{ mark }}]([0-9]+)$', 1) AS fraction
    FROM (SELECT DISTINCT {{ cell }} AS cell, {{ value }} AS number FROM {{ relation }})
    WHERE number IS NOT NULL
)
