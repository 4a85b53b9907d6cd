{#- In: the `scores`, the `draws` at their leaves, and `steps` (node, fit, k, step). Out: the scores after the round. -#}
SELECT r.i, r.fit, held, draw, y, w, n{% for k in range(n_scores) %}, s{{ k }} + step{{ k }} AS s{{ k }}{% endfor %}

FROM {{ scores }} AS r
JOIN (
{% if n_scores == 1 %}
  SELECT i, fit, step AS step0 FROM {{ draws }} AS d JOIN {{ steps }} AS t ON t.node = d.node
{% else %}
  SELECT i, fit{% for k in range(n_scores) %}, max(CASE WHEN k = {{ k }} THEN step END) AS step{{ k }}{% endfor %}

  FROM {{ draws }} AS d JOIN {{ steps }} AS t ON t.node = d.node
  GROUP BY i, fit
{% endif %}
) AS moved ON moved.i = r.i AND moved.fit = r.fit
