{#- In: the `running` sums. Out: each way to cut a node in two, with the sums on its left. Missing values try both sides. -#}
{% if cells.has_missing %}
SELECT *, missing_{{ objective.count }} AS missing{% for sum in sums %}, upto_{{ sum }} - moved * missing_{{ sum }} AS left_{{ sum }}{% endfor %}

FROM running CROSS JOIN (VALUES (0), (1)) AS sides(moved)
WHERE next_place > place AND (moved = 0 OR missing_w > 0)
{% else %}
SELECT *, 0e0 AS missing, 0 AS moved{% for sum in sums %}, upto_{{ sum }} AS left_{{ sum }}{% endfor %}

FROM running
WHERE next_place > place
{% endif %}
