{# In: `scored`, a query of score/run/scored.sql with the weight `w` and the `segment`; `actual`, its target.
   Out: for each segment, its rows with a target, and sums by weight of the target, the prediction and powers of the error. #}
SELECT segment, count(*) AS n_rows, count(CASE WHEN abs(actual) = CAST('Infinity' AS DOUBLE) THEN 1 END) AS n_infinite,
    sum(w) AS total, sum(w * w) AS total_squares, sum(w * actual) AS outcomes, sum(w * value) AS scores,
    sum(w * miss) AS errors, sum(w * abs(miss)) AS distances, sum(w * miss * miss) AS squares, sum(w * power(miss, 4)) AS fourths
FROM (
    SELECT segment, CAST(w AS DOUBLE) AS w, value, {{ actual }} AS actual, value - {{ actual }} AS miss FROM ({{ scored }}) AS scored
) AS compared
WHERE actual IS NOT NULL
GROUP BY segment
