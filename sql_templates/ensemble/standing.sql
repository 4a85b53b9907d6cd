{#- In: the `slopes`. Out: for each fit, the pulls of the rows that it trains on, and how it serves those that it holds out. -#}
{% import "ensemble/terms.sql" as terms %}
{% import loss.template as formulas with context %}
SELECT fit, held, count(*) AS n_rows, {{ terms.total("w") }} AS weight, {{ terms.fine_total("w * loss") }} AS loss,
  {{ terms.fine_total("w * " ~ formulas.figure()) }} AS figure
  {%- for k in range(n_scores) %}, {{ terms.total("pull" ~ k) }} AS pull{{ k }}{% endfor %}

FROM slopes
GROUP BY fit, held
