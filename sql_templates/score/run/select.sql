{# In: `scored`, a query of score/run/scored.sql, and `columns`: each output's name and its expression over that.
   Out: those columns, in input order. #}
SELECT
{% for name, expression in columns.items() %}
    {{ expression }} AS {{ name | identifier }}{{ "" if loop.last else "," }}
{% endfor %}
FROM ({{ scored }}) AS scored
