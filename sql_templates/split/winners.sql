{#- In: `cuts`, their `best` and the `totals`. Out: each pair's best cut. Of tied ones it is the lowest. -#}
SELECT *{% for c in stats.classes %}, t_{{ c }} - l_{{ c }} AS r_{{ c }}{% endfor %}
{% if stats.classes %}, {{ left.classes | join(" + ") }} AS {{ left.w }}, {{ right.classes | join(" + ") }} AS {{ right.w }}{% endif %}

FROM (
  SELECT {{ sequence }}, v, next_v, loss_reduction, n_cuts, {{ stats.side | join(", ") }},
    row_number() OVER (PARTITION BY pair ORDER BY v ASC NULLS LAST, {{ sequence | ascending }}) AS tie_rank
  FROM cuts JOIN best USING (pair)
  WHERE loss_reduction >= best_reduction - tolerance
) AS tied JOIN totals USING ({{ sequence }})
WHERE tie_rank = 1
