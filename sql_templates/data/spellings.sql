{# In: a source, the `text` of a category over it, and a pattern. Out: the different texts that match it. #}
{% from "data/values.sql" import matches %}
SELECT label FROM (SELECT DISTINCT {{ text }} AS label FROM {{ source.relation }}) AS labels WHERE {{ matches("label", pattern) }}
