{#- In: `sequences` of categories. Out: the cells of some `features`, once each. -#}
SELECT * FROM (
  SELECT *, min(variant) OVER (PARTITION BY pair) AS first_variant FROM sequences WHERE pair % {{ level.stride }} IN ({{ features | join(", ") }})
) AS variants
WHERE variant = first_variant
