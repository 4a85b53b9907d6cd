{# In: a `relation`. Out: the number of its rows, but no more than `most`. #}
SELECT count(*) FROM (SELECT 1 FROM {{ relation }} LIMIT {{ most }}) AS first_rows
