{#- In: the tables of `votes`, and the `stages`. Out: for each stage, how the trees so far serve the rows that some of them
    did not draw. Rows that were drawn by all are not counted. An answer of 1 is `one`. -#}
{% import "ensemble/terms.sql" as terms %}
{% set answers = range(objective.n_classes or 1) %}
{% set z = "((y - " ~ objective.centre | literal ~ ") / " ~ objective.scale | literal ~ ")" %}
SELECT stage, count(*) AS n_rows, {{ terms.total("w") }} AS weight,
{% if objective.n_classes %}
{% set errors = answers | sum_of("power(a{0} - CAST(y = {0} AS INTEGER), 2)") %}
{% set top %}greatest(0e0{% for k in answers %}, a{{ k }}{% endfor %}){% endset %}
{% set hit %}CAST(y = CASE {{ top }}{% for k in answers %} WHEN a{{ k }} THEN {{ k }}{% endfor %} END AS INTEGER){% endset %}
  {{ terms.total("w * (" ~ errors ~ ")") }} AS loss, {{ terms.total("w * " ~ hit) }} AS hits
{% else %}
  {{ terms.total("w * power(a0 - " ~ z ~ ", 2)") }} AS loss, {{ terms.total("w * " ~ z) }} AS total, {{ terms.total("w * power(" ~ z ~ ", 2)") }} AS squares
{% endif %}
FROM (
  SELECT t.stage, y, w{% for k in answers %}, sum(a{{ k }}) / sum(votes) / {{ one | literal }} AS a{{ k }}{% endfor %}

  FROM ({% for table in votes %}SELECT * FROM {{ table }}{{ " UNION ALL " if not loop.last }}{% endfor %}) AS v
  JOIN {{ stages }} AS t ON v.stage <= t.stage
  GROUP BY t.stage, draw, y, w
) AS answered
GROUP BY stage
