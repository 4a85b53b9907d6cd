{#- In: a `relation` with a `column` of folds. Out: each fold's rows, in the order of the folds as numbers, or else as text. -#}
SELECT {{ column }}, count(*) FROM {{ relation }} GROUP BY {{ column }}
ORDER BY try_cast({{ column }} AS DOUBLE) ASC NULLS LAST, {{ column }} ASC
