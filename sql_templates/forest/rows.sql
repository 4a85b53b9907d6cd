{#- In: the `binned` table, the `oob_rows`, and the `trees` (tree, salt) that grow together on a `fold`.
    Out: at each tree's root, the rows that it drew, with how many `times`; and, with their `id`, its out-of-bag rows.
    Those are the ones out of its bag or, if the fold has any, its test rows.

    Poisson bootstrap: how often a row is drawn is the inverse of the `cumulative` distribution at its hash, so no row
    needs to know of another. An entity's rows, and copies, share that hash, and so are out of the bag together. -#}
{% from "histogram/cells.sql" import cell_list, uniform, whole_weight %}
{% set is_pooled = uniform("shuffle_key", pool_salt) ~ " < " ~ pool_share | literal if pool_share < 1 else "TRUE" %}
{% set variate = uniform("shuffle_key", "salt") %}
SELECT CAST(NULL AS BIGINT) AS id, tree AS node, times, y, w * times AS w, all_cells
FROM (
  SELECT *, {{ cumulative | map("literal") | list | sum_of("CAST(variate >= {0} AS INTEGER)") }} AS times
  FROM (
    SELECT *, {{ variate }} AS variate
    FROM (
      SELECT shuffle_key, {{ "y" if n_classes else "(y - %s) / %s" | format(centre | literal, scale | literal) }} AS y,
        {{ whole_weight("w", "y", factors, objective.weight.unit) }} AS w, {{ cell_list(cells) }} AS all_cells
      FROM {{ binned }}
      WHERE {{ is_pooled }}{{ " AND part IN (" ~ fold.train | sort | join(", ") ~ ")" if fold.test }}
    ) AS pool CROSS JOIN {{ trees }}
  ) AS with_variates
) AS drawn
WHERE times > 0 AND w > 0
UNION ALL
SELECT id, tree, 0, y, w, all_cells
FROM {{ oob_rows }} CROSS JOIN {{ trees }}
WHERE {{ "part IN (" ~ fold.test | sort | join(", ") ~ ")" if fold.test else "NOT (" ~ is_pooled ~ ") OR " ~ variate ~ " < " ~ cumulative[0] | float | literal }}
