{# In: a relation, a cell and a pattern. Out: one row if some cell does not match it, else none. #}
{% from "data/values.sql" import matches %}
SELECT 1 FROM (SELECT {{ cell }} AS cell FROM {{ relation }}) AS cells WHERE NOT {{ matches("cell", pattern) }} LIMIT 1
