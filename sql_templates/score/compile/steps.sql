{# In: a query, `source`, and the `steps` of score/steps.py. Out: its rows, in order, with a column for each number
   of each step, or one for the step's list. #}
{% for step in steps | reverse %}
SELECT *
{% if step.listed %}
    , {{ step.listed }} AS {{ step.name }}
{% endif %}
{% for value in step.values %}
    , {{ value }} AS {{ step.names[loop.index0] }}
{% endfor %}
FROM (
{% endfor %}
{{ source }}
{% for step in steps %}
) AS step{{ loop.index }}
{% endfor %}
