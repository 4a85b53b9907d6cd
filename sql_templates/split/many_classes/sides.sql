{#- split/sides.sql for many classes. -#}
SELECT *
{% for c in stats.running + ("q", "h") %}
  , b_{{ c }} + {{ c if c in stats.running else "dl_" ~ c }} AS l_{{ c }}{{ ", t_%s - gone_%s AS r_%s" | format(c, c, c) if not stats.weighted }}
{% endfor %}
FROM running JOIN totals USING ({{ keys }})
