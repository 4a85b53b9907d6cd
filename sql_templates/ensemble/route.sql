{#- In: the `draws`, their `pool`, a level's `splits` and, if some divide categories, the `strays` (node, cell).
    Out: each draw at its child. The left child is `child`, and the right one follows it. A cell up to `cut` goes left,
    unless it is a stray, which goes the other way. A draw at a leaf stays there, if it is still needed. -#}
{% import "engine.sql" as engine %}
SELECT r.i, coalesce(child + CASE
    WHEN r.cell % {{ cells.stride }} = 0 THEN missing_side
{% if strays %}
    WHEN t.cell IS NOT NULL THEN CAST(r.cell <= cut AS INTEGER)
{% endif %}
    ELSE CAST(r.cell > cut AS INTEGER) END, r.node) AS node{% for sum in sums %}, {{ sum }}{% endfor %}

FROM (
  SELECT d.*, child, cut, missing_side, {{ engine.element("p.cells", "s.f + 1") }} AS cell
  FROM {{ draws }} AS d
  LEFT JOIN {{ splits }} AS s ON s.node = d.node
  JOIN {{ pool }} AS p ON p.i = d.i
  {{ "WHERE s.node IS NOT NULL OR d.w = 0" if not keeps_drawn }}
) AS r
{% if strays %}
LEFT JOIN {{ strays }} AS t ON t.node = r.node AND t.cell = r.cell
{% endif %}
