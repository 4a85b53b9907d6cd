{#- In: the work table `rows`, and the `leaves` that hold each node's rows. Out: for quantiles.sql, the residuals of
    the rows that grew a tree and, at leaves numbered on from those, of all rows under the renewed scores. -#}
{% import "engine.sql" as engine %}
{% set leaf = engine.item(leaves, "node + 1", "INTEGER") %}
SELECT {{ leaf }} AS leaf, y - score AS residual, w FROM {{ rows }} WHERE {{ is_drawn }}
{% if renews %}
UNION ALL
SELECT {{ leaf }} + {{ leaves | length }}, y - renewed_score, w FROM {{ rows }}
{% endif %}
