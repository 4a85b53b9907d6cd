{# In: a server's `relation`, and `checks`: a column's `text` and the `test` that its value is unseen.
   Out: one row with, for each check, how many rows hold such a value and the first of them. #}
SELECT
{% for check in checks %}
    count(CASE WHEN {{ check.test }} THEN 1 END) AS count_{{ loop.index }},
    min(CASE WHEN {{ check.test }} THEN {{ check.text }} END) AS example_{{ loop.index }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ relation }}
