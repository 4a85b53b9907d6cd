{#- In: `running` and `totals`. Out: for the cut after each cell, the rows to its left (l_) and to its right (r_).
    Where cells are bins, also those before the cell (b_). -#}
SELECT *
{%- for c in stats.running %},
  upto_{{ c }}{{ " + variant * m_" ~ c if adds_variants }} AS l_{{ c }}, t_{{ c }} - l_{{ c }} AS r_{{ c }}{{ ", l_%s - %s AS b_%s" | format(c, c, c) if is_bounded }}
{%- endfor %}
{% if stats.classes %}
,
  {% for D in [left, right] + ([before, bin] if is_bounded else []) %}{{ D.classes | join(" + ") }} AS {{ D.w }}{{ ", " if not loop.last }}{% endfor %}
{% endif %}

FROM running JOIN totals USING ({{ keys }})
