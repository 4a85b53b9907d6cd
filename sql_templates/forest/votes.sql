{#- In: the work table `rows`, at their `leaves` (node, stage, a0, ...). Out: for each out-of-bag row and stage of the
    learning curve, how many trees vote on it, and the sums of their answers. -#}
SELECT {{ fold }} AS fold, id, stage, count(*) AS n{% for k in range(n_answers) %}, sum(a{{ k }}) AS a{{ k }}{% endfor %}

FROM {{ rows }} JOIN {{ leaves }} USING (node)
WHERE times = 0
GROUP BY id, stage
