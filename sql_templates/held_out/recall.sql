{#- In: some `scored` rows of the `positive` class. Out: the share of them that are predicted so. -#}
SELECT avg(CASE WHEN label = {{ positive }} THEN 1e0 ELSE 0e0 END) FROM ({{ scored }}) AS scored
