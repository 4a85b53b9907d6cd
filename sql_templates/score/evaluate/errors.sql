{# In: `scored`, a query of score/run/scored.sql with the target `y`, the weight `w` and the prediction `value`;
   `actual`, that target as a DOUBLE; the test that it `is_covered`; the `quantile` that is predicted, if any.
   Out: one row: all rows, those with a target and those where it is infinite; then, by weight, the mean errors, the
   share that is covered and the target's mean; and its variance with each row counted once. #}
{% macro mean(x) %}sum(w * ({{ x }})) / nullif(sum(CASE WHEN finite IS NOT NULL THEN w END), 0){% endmacro %}
SELECT count(*) AS n_read, count(actual) AS n_rows, count(actual) - count(finite) AS n_infinite,
    {{ mean("(finite - value) * (finite - value)") }} AS squared_error,
    {{ mean("abs(finite - value)") }} AS absolute_error,
{% if quantile is none %}
    CAST(NULL AS DOUBLE) AS pinball_loss,
{% else %}
    {{ mean("(finite - value) * (" ~ quantile | literal ~ " - CAST(finite < value AS INTEGER))") }} AS pinball_loss,
{% endif %}
    {{ mean("CAST(CAST(" ~ is_covered ~ " AS INTEGER) AS DOUBLE)") }} AS coverage,
    {{ mean("finite") }} AS mean, var_pop(finite) AS variance
FROM (
    SELECT *, CASE WHEN abs(actual) < CAST('Infinity' AS DOUBLE) THEN actual END AS finite
    FROM (SELECT *, {{ actual }} AS actual FROM ({{ scored }}) AS scored) AS known
) AS checked
