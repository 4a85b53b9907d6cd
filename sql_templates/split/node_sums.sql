{#- split/sums.sql without reading a cell, for `features` that no row lacks: each has its node's own counts. -#}
{% import "split/pairs.sql" as pairs %}
SELECT {{ pairs.number(level) }} AS pair{% for c in stats.classes %}, node_{{ c }} AS t_{{ c }}{% endfor %},
  weight AS t_w{{ ", n_rows AS t_n" if stats.counts_rows }}, 0e0 AS missing
FROM {{ frontier }} CROSS JOIN (VALUES {% for f in features %}({{ f }}){{ ", " if not loop.last }}{% endfor %}) AS features (f)
WHERE node BETWEEN {{ nodes[0] }} AND {{ nodes[-1] }}
