{#- In: the work table `rows`, and the `leaves` that hold each node's rows. Out: for quantiles.sql, the residuals of
    the rows that grew a tree and, at leaves numbered on from those, of the rows that renew it. -#}
{% import "engine.sql" as engine %}
{% set renews = "role = " ~ Role.RENEWS.value %}
SELECT {{ engine.item(leaves, "node + 1", "INTEGER") }} + CASE WHEN {{ renews }} THEN {{ leaves | length }} ELSE 0 END AS leaf, y - score AS residual, w
FROM {{ rows }}
WHERE {{ renews }} OR ({{ is_drawn }})
