{#- In: `winners`. Out: the same, with what figures.sql needs of their two branches. -#}
{% import "criteria/entropy.sql" as entropy %}
{% import "criteria/gini.sql" as gini %}
{% import "criteria/terms.sql" as terms %}
SELECT *, {{ entropy.loss(left) }} + {{ entropy.loss(right) }} AS entropy_left,
  {{ gini.loss(left) }} + {{ gini.loss(right) }} AS gini_left,
  {{ terms.xlogx(left.w) }} + {{ terms.xlogx(right.w) }} AS branch_logs
FROM winners
