{#- In: the tables of `votes`, and the `oob_rows`. Out: at each of the `stages`, the weight of the rows that have been
    out of some tree's bag, and their Brier score or squared error. -#}
{% import "engine.sql" as engine %}
{% set answers = range(n_classes or 1) %}
{% set error = "(a{0} - CAST(y = {0} AS INTEGER))" if n_classes else "(a{0} - y)" %}
SELECT stage, sum(w) AS weight, sum({{ engine.whole("w * (" ~ answers | sum_of(error ~ " * " ~ error) ~ ")") }}) AS loss
FROM (
  SELECT id, stages.stage{% for k in answers %}, sum(a{{ k }}) / sum(n) / {{ one | literal }} AS a{{ k }}{% endfor %}

  FROM (SELECT * FROM {{ votes | join(" UNION ALL SELECT * FROM ") }}) AS votes
  JOIN (SELECT {{ engine.each(engine.array(stages)) }} AS stage) AS stages ON votes.stage <= stages.stage
  WHERE fold = 0
  GROUP BY id, stages.stage
) AS means
JOIN {{ oob_rows }} USING (id)
GROUP BY stage
ORDER BY stage ASC
