{#- In: the `binned` table. Out: a random `share` of its rows, each with an `id`, for the out-of-bag estimate. -#}
{% import "engine.sql" as engine %}
{% from "histogram/cells.sql" import cell_list, uniform, whole_weight %}
SELECT {{ engine.row_number() }} AS id, part, shuffle_key, y AS label, w AS row_weight,
  {{ "y" if n_classes else "(y - %s) / %s" | format(centre | literal, scale | literal) }} AS y,
  {{ whole_weight("w", "y", factors, objective.weight.unit) }} AS w, {{ cell_list(cells) }} AS all_cells
FROM {{ binned }}
WHERE {{ uniform("row_key", 0) }} < {{ share | literal }}
