{# Out: a row for each saved model, by name, with the size of all its trees together. #}
WITH sizes AS (
    SELECT model, CAST(sum(n_leaves) AS BIGINT) AS n_leaves, max(depth) AS depth, count(*) AS n_trees
    FROM sqltree_trees
    GROUP BY model
)
SELECT {{ columns | map("identifier") | join(", ") }}
FROM sqltree_models LEFT JOIN sizes USING (model)
ORDER BY model ASC
