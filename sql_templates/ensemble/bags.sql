{#- In: the `pool`, and `trees` (node, salt). Out: the draws of a forest's trees: each row at each root, with what it adds
    to the sums there. How often it is drawn is the number of `levels` that its luck lies beyond. A row that is not
    drawn comes along without weight if it is among the `judged`. -#}
{% import "engine.sql" as engine %}
{% import "ensemble/terms.sql" as terms %}
{% set z = "((y - " ~ objective.centre | literal ~ ") / " ~ objective.scale | literal ~ ")" %}
SELECT i, node, times * {{ engine.whole("w") }} AS w{{ ", times * " ~ objective.row | literal ~ " AS n" if "n" in sums }}
{% for k in range(1, objective.n_classes) %}
  , CASE WHEN y = {{ k }} THEN times * {{ engine.whole("w") }} ELSE 0e0 END AS c{{ k }}
{% endfor %}
{% if not objective.n_classes %}
  , times * {{ engine.whole("w * " ~ z) }} AS s, times * {{ engine.whole("w * " ~ z ~ " * " ~ z) }} AS q
{% endif %}
FROM (
  SELECT *, CASE WHEN n = 0 THEN 0e0{% for level in levels %} WHEN luck < {{ level | literal }} THEN {{ loop.index0 }}e0{% endfor %} ELSE {{ levels | length }}e0 END AS times
  FROM (SELECT i, node, draw, y, w, n, {{ terms.luck("salt") }} AS luck FROM {{ pool }} CROSS JOIN {{ trees }}) AS pairs
) AS counted
WHERE (times > 0 AND w >= 1) OR (times = 0 AND {{ terms.luck(0) }} < {{ judged | literal }})
