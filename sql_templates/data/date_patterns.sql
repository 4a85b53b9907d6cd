{# In: a relation and a cell that holds dates. Out: an example of each way in which they are written, up to `most`. #}
SELECT min(cell) AS example
FROM (SELECT DISTINCT {{ cell }} COLLATE "binary" AS cell FROM {{ relation }})
WHERE cell IS NOT NULL
GROUP BY regexp_replace(regexp_replace(cell, '\d\d?', '9', 'g'), '[a-zA-Z]{5,}', 'name', 'g')
ORDER BY example ASC
LIMIT {{ most }}
