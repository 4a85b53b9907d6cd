{#- In: the table of held-out `predictions`. Out: a relation of those that some `folds` made. -#}
(SELECT * FROM {{ predictions }} WHERE fold IN ({{ folds | join(", ") }}))
