{# In: a `relation`; over it, the target `y`, the weight `w` and the `exposure`.
   Out: the overall rate, and the mean squared error of predicting it for every row. #}
WITH known AS (
    SELECT CAST({{ y }} AS DOUBLE) AS y, CAST({{ w }} AS DOUBLE) AS w, CAST({{ exposure }} AS DOUBLE) AS exposure
    FROM {{ relation }}
    WHERE {{ y }} IS NOT NULL
),
overall AS (SELECT sum(w * y) / sum(w * exposure) AS rate FROM known)
SELECT max(rate), sum(w * power(y - rate * exposure, 2)) / sum(w) FROM known CROSS JOIN overall
