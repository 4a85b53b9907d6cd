{#- In: `visits` without weights. Out: the rows of each node, outcome and class, in training and held out. -#}
SELECT node, outcome, held, y, count(*) AS n, CAST(count(*) AS DOUBLE) AS weight
FROM visits
GROUP BY node, outcome, held, y
