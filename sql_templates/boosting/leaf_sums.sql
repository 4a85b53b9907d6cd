{#- In: the work table `rows`, at their leaves. Out: by node, the sums of the held-out rows; and, if the kept model
    `renews` the leaves, those of the others too, with the derivatives at its own scores. -#}
{% import "engine.sql" as engine %}
{% import loss as formulas with context %}
SELECT node, is_held, count(*) AS n, sum(w) AS w, sum(g) AS g,
{% if renews %}
  sum({{ engine.whole("w * " ~ formulas.gradient("y", "renewed_score")) }}) AS renewed_g,
  sum({{ engine.whole("w * " ~ formulas.hessian("y", "renewed_score")) }}) AS renewed_h,
{% endif %}
  sum(CASE WHEN is_held THEN {{ engine.whole("w * " ~ formulas.loss("y", "score")) }} ELSE 0e0 END) AS loss
FROM {{ rows }}
{{ "WHERE is_held" if not renews }}
GROUP BY node, is_held
