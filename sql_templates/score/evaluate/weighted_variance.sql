{# In: a `relation`; over it, the target `y` and the weight `w`; the target's weighted `mean`. Out: its variance. #}
SELECT greatest(0e0, sum(w * deviation * deviation) / sum(w) - power(sum(w * deviation) / sum(w), 2))
FROM (
    SELECT CAST({{ y }} AS DOUBLE) - {{ mean | literal }} AS deviation, CAST({{ w }} AS DOUBLE) AS w FROM {{ relation }}
) AS centred
WHERE deviation IS NOT NULL
