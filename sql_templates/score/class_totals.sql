{# In: a Dataset's `relation`, and whether it is `weighted`. Out: each class and its weight. #}
SELECT y, {{ "sum(w)" if weighted else "CAST(count(*) AS DOUBLE)" }} FROM {{ relation }} GROUP BY y
