{#- In: the `binned` table, and the `roles` (part, fit, is_held) of its parts. The scores start from their `bases`; or,
    for a `sample`, from the `stored` ones, and the held-out rows come from the `earlier` work table.
    Out: a row for each row, fit and score, with the `columns`:

      id                  the same for all scores of a row in one fit
      tree, node          its tree among those of a round, and its node there
      label, row_weight   its target and weight, as the data has them
      y, w, m             the target as the loss sees it; and, as whole numbers, its weight and the rows that it stands for
      score, best_score   now, and at the round of the least held-out loss
      renewed_score       that of the kept model, if it `renews` the leaves
      g, h                the weighted gradient and hessian, which each round fills in
      cells               those that are counted; and either `all_cells` or the codes, by which it is routed -#}
{% import "engine.sql" as engine %}
{% import "boosting/terms.sql" as terms with context %}
{% from "histogram/cells.sql" import cell_list, uniform, whole_weight %}
{% set chance = "CASE WHEN is_held THEN 1e0 ELSE chance END" if sample else "1e0" %}
{% set score %}
{% if sample %}
CASE tree{% for names in stored %}{% set fit = loop.index0 %}{% for name in names %} WHEN {{ fit * n_scores + loop.index0 }} THEN {{ name }}{{ " - log_total" ~ fit if link == "softmax" }}{% endfor %}{% endfor %} END
{%- else %}{{ engine.item(bases, "tree + 1", "DOUBLE") }}{% endif %}
{% endset %}
SELECT {{ columns | join(", ") }}
FROM (
  SELECT (CAST(number AS BIGINT) * {{ n_fits }} + fit) * 2 + CAST(is_held AS INTEGER) AS id, tree, tree AS node, is_held, row_key,
    y AS label, w AS row_weight, {{ terms.target("y", "k") }} AS y,
    {{ whole_weight("w / " ~ chance, "y", factors, unit) }} AS w, ceil({{ row_unit | literal }} / {{ chance }}) * 1e0 AS m,
    {{ score }} AS score, 0e0 AS best_score, 0e0 AS g, 0e0 AS h{{ ", exposure" if has_exposure }},
    {{ score ~ " AS renewed_score," if renews }}
    CASE WHEN NOT is_held THEN cells END AS cells,
    {{ "all_cells" if "all_cells" in columns else columns[-cells.n_features:] | join(", ") }}
  FROM (
    SELECT *, fit * {{ n_scores }} + k AS tree
    FROM (
      SELECT *, {{ engine.row_number() if link == "softmax" else "0" }} AS number, {{ cell_list(cells, skipped) }} AS cells
        {{- ", " ~ cell_list(cells) ~ " AS all_cells" if "all_cells" in columns }}
{% if sample %}
      FROM (
        SELECT *, greatest({{ sample.floor | literal }}, least(1e0, steepness * {{ sample.rate | literal }})) AS chance,
          {{ uniform("row_key", sample.salt) }} AS variate
        FROM {{ terms.with_steepness(binned, stored) }} AS steep
      ) AS with_chances
      WHERE variate < chance{% if not earlier %} OR (variate < {{ sample.held_share | float | literal }} AND part IN (SELECT part FROM {{ roles }} WHERE is_held)){% endif %}

{% else %}
      FROM {{ binned }}
{% endif %}
    ) AS drawn
    JOIN {{ roles }} USING (part)
    CROSS JOIN (SELECT {{ engine.each(engine.array(range(n_scores))) }} AS k) AS scores
{% if sample %}
    WHERE variate < CASE WHEN is_held THEN {{ sample.held_share | float | literal }} ELSE chance END
{% endif %}
  ) AS by_tree
) AS named
WHERE w > 0 OR (is_held AND row_weight > 0)
{% if earlier %}
UNION ALL
SELECT {{ columns | join(", ") }} FROM {{ earlier }} WHERE is_held
{% endif %}
