{# In: `scored`, a query of score/run/scored.sql with the target `y` and the weight `w`; `actual`, an expression for the position of
   its class (-1 for one that the model lacks, NULL if missing); the columns of the `probabilities`.
   Out: the rows and their weight, `n`, for each actual class, prediction and set of probabilities. #}
SELECT actual, other, label, {{ probabilities | join(", ") }}, count(*) AS n_rows, CAST(sum(w) AS DOUBLE) AS n
FROM (
    SELECT *, CASE WHEN actual < 0 THEN CAST(y AS STRING) END AS other
    FROM (SELECT *, {{ actual }} AS actual FROM ({{ scored }}) AS scored) AS classed
) AS named
GROUP BY actual, other, label, {{ probabilities | join(", ") }}
