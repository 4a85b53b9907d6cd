{#- In: rows with scores (s0, ...) in `source`. Out: each with its loss and, for each score, the loss's slope (g0, ...) and
    curvature (h0, ...). Its `pull` on a score is how much a tree needs the row. -#}
{% import loss.template as formulas with context %}
SELECT *{% for k in range(n_scores) %}, w * (abs(g{{ k }}) + h{{ k }} / 4) AS pull{{ k }}{% endfor %}

FROM (
  SELECT *, {{ formulas.row_loss() }} AS loss
{% for k in range(n_scores) %}
    , {{ formulas.slope(k) }} AS g{{ k }}, {{ formulas.curvature(k) }} AS h{{ k }}
{% endfor %}
  FROM {{ formulas.predicted(source) }}
) AS sloped
