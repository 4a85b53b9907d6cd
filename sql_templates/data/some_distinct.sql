{# In: a relation, a cell and a pattern. Out: the different cells that match it, up to `most`. #}
{% from "data/values.sql" import matches %}
SELECT DISTINCT cell
FROM (SELECT {{ cell }} AS cell FROM {{ relation }}) AS cells
WHERE {{ matches("cell", pattern) }}
LIMIT {{ most }}
