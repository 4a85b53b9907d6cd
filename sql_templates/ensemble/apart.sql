{#- In: the rows in `source`. Out: the same, but equal rows have different draws. Which has which makes no difference. -#}
{% import "engine.sql" as engine %}
SELECT {{ engine.quotient(engine.hash(["draw + row_number() OVER (PARTITION BY draw ORDER BY y)"]), 2) }} AS draw, {{ others | join(", ") }}
FROM {{ source }}
