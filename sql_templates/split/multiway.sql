{#- In: the `branches` of categorical features, one for each value, and the `totals`.
    Out: for each pair that may be split so, the reduction in loss, and what figures.sql needs. -#}
{% import criterion as criterion %}
{% import rules as rules %}
{% import "criteria/entropy.sql" as entropy %}
{% import "criteria/gini.sql" as gini %}
{% import "criteria/terms.sql" as terms %}
SELECT *, {{ total.loss }} - children_loss AS loss_reduction
FROM (
  SELECT pair, count(*) AS n_branches, min({{ branch.size }}) AS smallest,
    count(CASE WHEN {{ branch.size }} >= min_leaf - 1e-6 THEN 1 END) AS n_large,
{% if stats.n_classes %}
    sum({{ entropy.loss(branch) }}) AS children_entropy,
    sum({{ gini.loss(branch) }}) AS children_gini,
    sum({{ terms.xlogx(branch.w) }}) AS branch_logs,
{% endif %}
    sum({{ criterion.loss(branch) }}) AS children_loss, count({{ criterion.loss(branch) }}) AS n_allowed
  FROM branches JOIN totals USING (pair)
  GROUP BY pair
) AS summed JOIN totals USING (pair)
WHERE n_allowed = n_branches AND {{ rules.may_branch(total) }}
