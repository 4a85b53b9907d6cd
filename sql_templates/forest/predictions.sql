{#- In: the tables of `votes`, and the `oob_rows`. Out: the held-out predictions, each the mean of a row's votes. -#}
SELECT fold, label AS y, row_weight AS w,
{% if n_classes %}
  {% for k in range(n_classes) %}a{{ k }} AS p{{ k }}{{ ", " if not loop.last }}{% endfor %}

{% else %}
  {{ centre | literal }} + {{ scale | literal }} * a0 AS value
{% endif %}
FROM (
  SELECT fold, id{% for k in range(n_classes or 1) %}, sum(a{{ k }}) / sum(n) / {{ one | literal }} AS a{{ k }}{% endfor %}

  FROM (SELECT * FROM {{ votes | join(" UNION ALL SELECT * FROM ") }}) AS votes
  GROUP BY fold, id
) AS means
JOIN {{ oob_rows }} USING (id)
