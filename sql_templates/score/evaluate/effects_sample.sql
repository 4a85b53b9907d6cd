{# In: `rows`. Out: one in `stride` of them, by a hash of their position. #}
{% from "engine.sql" import hash, row_number %}
SELECT * FROM (SELECT *, {{ row_number() }} AS position FROM {{ rows }}) AS numbered WHERE {{ hash(["position"]) }} % {{ stride }} = 0
