{#- In: the training rows in `source`, with their turns. Out: the same, each in one of `folds`. -#}
SELECT {{ columns | join(", ") }}, CAST((whole_turn + {{ folds - 1 }}) % {{ folds }} AS STRING) AS fold FROM {{ source }}
