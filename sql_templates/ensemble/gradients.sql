{#- In: the `slopes`, and `trees` (node, fit, k, rate): one for each score of each fit. Out: the draws of a round. A row's
    chance is its pull times the tree's `rate`, but no less than `floor`, and where it is drawn it stands for 1 / chance
    rows. Unless the trees will be written, the other rows come along without weight, so that their scores can follow. -#}
{% import "engine.sql" as engine %}
{% import "ensemble/terms.sql" as terms %}
{% macro own(name) %}{% if n_scores == 1 %}{{ name }}0{% else %}CASE k{% for k in range(n_scores) %} WHEN {{ k }} THEN {{ name }}{{ k }}{% endfor %} END{% endif %}{% endmacro %}
SELECT i, node, {{ engine.whole("times * w") }} AS w, {{ engine.whole("times * w * g") }} AS g
  {{- ", " ~ engine.whole("times * w * h") ~ " AS h" if "h" in sums }}
  {{- ", " ~ engine.whole("times * n * " ~ objective.row | literal) ~ " AS n" if "n" in sums }}
FROM (
  SELECT *, CASE WHEN NOT held AND {{ terms.luck(salt) }} < chance THEN {{ "1 / chance" if is_reweighted else "1e0" }} ELSE 0e0 END AS times
  FROM (
    SELECT i, node, draw, held, w, n, {{ own("g") }} AS g, {{ own("h") }} AS h,
      greatest({{ floor | literal }}, least(1e0, {{ own("pull") }} * rate)) AS chance
    FROM slopes JOIN {{ trees }} AS t ON t.fit = slopes.fit
  ) AS pairs
) AS drawn
{{ "WHERE times > 0" if is_written }}
