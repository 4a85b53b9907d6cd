{# In: `paired`, a query of two models' `stop` and `label` or `value`, the first's ending in _a, with the target `y`;
   for classes, `actual_a` and `actual_b`, its position among each model's.
   Out: for each pair of nodes and of labels, the rows and those with a target; then those that each model gets
   right or, in a regression, the rows whose values differ, each model's mean, and the target's. #}
{% set labels = "0, 0" if is_regression else "label_a, label" %}
SELECT abs(stop_a), abs(stop), {{ labels }}, count(*), count(y),
{% if is_regression %}
    count(CASE WHEN abs(value_a - value) > {{ tie | literal }} * abs(value) THEN 1 END), avg(value_a), avg(value), avg(CAST(y AS DOUBLE))
{% else %}
    count(CASE WHEN {{ actual_a }} = label_a THEN 1 END), count(CASE WHEN {{ actual_b }} = label THEN 1 END)
{% endif %}
FROM ({{ paired }}) AS paired
GROUP BY abs(stop_a), abs(stop){{ "" if is_regression else ", " ~ labels }}
ORDER BY 1 ASC NULLS LAST, 2 ASC NULLS LAST, 3 ASC, 4 ASC
