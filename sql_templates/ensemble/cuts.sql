{#- In: the `running` sums and their `totals`. Out: each way to cut a node in two, with the sums on its left. Missing values
    try both sides. -#}
{% import "engine.sql" as engine %}
{% set joined = "SELECT * FROM running JOIN totals USING (sequence) WHERE next_place > place" %}
{% if cells.has_missing %}
SELECT *, missing_{{ objective.count }} AS missing{% for sum in sums %}, upto_{{ sum }} - moved * missing_{{ sum }} AS left_{{ sum }}{% endfor %}

FROM (SELECT *, {{ engine.each(engine.array([0, 1])) }} AS moved FROM ({{ joined }}) AS places) AS sides
WHERE moved = 0 OR missing_w > 0
{% else %}
SELECT *, 0e0 AS missing, 0 AS moved{% for sum in sums %}, upto_{{ sum }} AS left_{{ sum }}{% endfor %}

FROM ({{ joined }}) AS places
{% endif %}
