{#- In: the shared `rows`, which hold their scores. Out: the same, as the rows of one fit. -#}
{% import "ensemble/terms.sql" as terms %}
SELECT *, 0 AS fit, part = {{ held_part }} AS held FROM {{ terms.shared(rows) }}
