{#- In: each node's `best` cut, and the `ordered` cells. Out: a row for each cut or, where it divides categories, for
    each of those, with its `cell` and side. -#}
{% import "engine.sql" as engine %}
SELECT b.node, b.top.gain AS gain, b.top.f AS f, -b.top.early AS place, b.top.next_place AS next_place,
  b.top.missing AS missing, b.top.moved = 0 AS missing_left{% for sum in sums %}, b.top.{{ sum }} AS {{ sum }}{% endfor %}

{% if cells.categorical %}
  , coalesce(c.cell, -1) AS cell, coalesce(c.place <= -b.top.early, FALSE) AS is_left
FROM best AS b
LEFT JOIN (
  SELECT node, f, cell, place FROM ordered WHERE place > -1e300 AND {{ engine.item(cells.categorical, "f + 1", "INTEGER") }} = 1
) AS c ON c.node = b.node AND c.f = b.top.f
{% else %}
FROM best AS b
{% endif %}
