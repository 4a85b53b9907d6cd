{#- In: the training `relation`. Out: one row, with the means of the target and of some `features` in any `n` rows. -#}
SELECT avg(y){% for f in features %}, avg(CAST(x{{ f }} AS DOUBLE)){% endfor %}

FROM (SELECT * FROM {{ relation }} LIMIT {{ n }}) AS some_rows
