{# In: `scored`, a query of score/run/scored.sql, and `checks`: a `column` and the `test` that its value is unseen.
   Out: one row with, for each check, how many rows hold such a value and the first of them by text. #}
SELECT
{% for check in checks %}
    count(CASE WHEN {{ check.test }} THEN 1 END),
    min(CASE WHEN {{ check.test }} THEN CAST({{ check.column }} AS STRING) END){{ "" if loop.last else "," }}
{% endfor %}
FROM ({{ scored }}) AS scored
