{#- In: the `draws` at their leaves, their `pool`, and the `leaves` (node, stage, a0, ...), whose answers are whole
    numbers. Out: for each row and stage of the forest, the sums of the answers of the trees that did not draw it. -#}
SELECT p.draw, p.y, p.w, l.stage, CAST(count(*) AS DOUBLE) AS votes{% for k in range(n_answers) %}, sum(a{{ k }}) AS a{{ k }}{% endfor %}

FROM {{ draws }} AS d JOIN {{ leaves }} AS l ON l.node = d.node JOIN {{ pool }} AS p ON p.i = d.i
WHERE d.w = 0
GROUP BY p.draw, p.y, p.w, l.stage
