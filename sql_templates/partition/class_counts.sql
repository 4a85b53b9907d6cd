{#- In: `visits` without weights. Out: the rows of each group of `keys`. -#}
SELECT {{ keys }}, count(*) AS n, CAST(count(*) AS DOUBLE) AS weight
FROM visits
GROUP BY {{ keys }}
