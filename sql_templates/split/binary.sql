{#- In: `winners`. Out: the same, with what figures.sql needs of their two branches. -#}
{% import "criteria/entropy.sql" as entropy %}
{% import "criteria/gini.sql" as gini %}
{% import "criteria/terms.sql" as terms %}
SELECT *, {{ entropy.loss(left) }} + {{ entropy.loss(right) }} AS children_entropy,
  {{ gini.loss(left) }} + {{ gini.loss(right) }} AS children_gini,
  {{ terms.xlogx(left.w) }} + {{ terms.xlogx(right.w) }} AS branch_logs
FROM winners
