{#- In: the rows in `source`. Out: how many rows share the draw of the average row, itself included. -#}
SELECT CAST(sum(n * n) AS DOUBLE) / CAST(sum(n) AS DOUBLE) AS copies FROM (SELECT count(*) AS n FROM {{ source }} GROUP BY draw) AS alike
