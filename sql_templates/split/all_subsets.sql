{#- In: `ranked`, and `masks` (m, mask). Out: the same, but at a node that `is_exhaustive`, a feature of at most `few`
    categories has a variant for every division in two: a bit mask, whose bit is a category's position. -#}
{% from "engine.sql" import shifted %}
SELECT node, f, code, variant, v{% for c in sums %}, {{ c }}{% endfor %} FROM ranked WHERE NOT (is_exhaustive AND m <= {{ few }})
UNION ALL
SELECT node, f, code, mask AS variant, {{ shifted("mask", "v - 1") }} & 1 AS v{% for c in sums %}, {{ c }}{% endfor %}

FROM ranked JOIN {{ masks }} USING (m)
WHERE is_exhaustive AND is_first
