{#- In: a `relation` with a `fold` and an `entity`. Out: the share of the rows whose entity is in several folds. -#}
SELECT sum(CASE WHEN is_spread THEN n ELSE 0 END) * 1e0 / sum(n)
FROM (SELECT count(*) AS n, min(fold) <> max(fold) AS is_spread FROM {{ relation }} WHERE entity IS NOT NULL GROUP BY entity) AS by_entity
