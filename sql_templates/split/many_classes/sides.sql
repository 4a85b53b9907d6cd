{#- split/sides.sql for many classes. Where a side is all but empty, rounding leaves a trace of q and of w, whose
    quotient could be anything. So q is held between 0 and w * w. -#}
{% macro squares(q, w) %}{{ "least(greatest(%s, 0), %s * %s)" | format(q, w, w) if stats.weighted else q }}{% endmacro %}
SELECT *{% for c in stats.running %}, greatest(t_{{ c }} - l_{{ c }}, 0) AS r_{{ c }}, greatest(l_{{ c }} - {{ c }}, 0) AS b_{{ c }}{% endfor %},
  {{ squares("t_q - gone_q", "r_w") }} AS r_q, t_h - gone_h AS r_h,
  {{ squares("l_q - dl_q", "b_w") }} AS b_q, l_h - dl_h AS b_h
FROM running JOIN totals USING ({{ keys }})
