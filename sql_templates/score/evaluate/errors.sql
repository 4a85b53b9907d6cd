{# In: `scored`, a query of score/run/scored.sql with the target `y` and the prediction `value`; `actual`, that
   target as a DOUBLE; `low` and `high`, the ends of a row's interval.
   Out: one row: all rows, those with a target, those where it is infinite, and of the finite ones the mean
   squared error, the mean absolute error, and the target's mean and variance; the share of rows within their interval. #}
SELECT count(*), count(actual), count(actual) - count(finite),
    avg((finite - value) * (finite - value)), avg(abs(finite - value)), avg(finite), var_pop(finite),
    avg(CAST(CAST(finite BETWEEN low AND high AS INTEGER) AS DOUBLE))
FROM (
    SELECT *, CASE WHEN abs(actual) < CAST('Infinity' AS DOUBLE) THEN actual END AS finite
    FROM (SELECT value, {{ low }} AS low, {{ high }} AS high, {{ actual }} AS actual FROM ({{ scored }}) AS scored) AS known
) AS checked
