{# In: the `bindings` of bindings.py, over the columns `inputs`; named `items` over them.
   Out: a join that gives each row those items. Each OFFSET keeps the planner from copying a value to each place that
   names it. The inputs are named once, since PostgreSQL makes a cache key of every reference to the outer row. #}
CROSS JOIN LATERAL (
SELECT
{{ items }}
FROM (SELECT {{ inputs | join(", ") }} OFFSET 0) AS sqltree_inputs
{% for binding in bindings %}
CROSS JOIN LATERAL (SELECT
{% for name, value in binding.values.items() %}
{{ value }} AS {{ name }}{{ "," if not loop.last }}
{% endfor %}
OFFSET 0) AS {{ binding.name }}
{% endfor %}
OFFSET 0) AS sqltree_answers
