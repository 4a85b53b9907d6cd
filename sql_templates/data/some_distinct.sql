{# In: a relation, a cell and a pattern. Out: how many different cells match it, counted up to `most`. #}
{% from "data/values.sql" import matches %}
SELECT count(*)
FROM (
    SELECT DISTINCT cell
    FROM (SELECT {{ cell }} AS cell FROM {{ relation }})
    WHERE {{ matches("cell", pattern) }}
    LIMIT {{ most }}
)
