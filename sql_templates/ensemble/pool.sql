{#- In: the shared rows in `source`, each with the `chance` of being taken; 0 takes it only to be judged.
    Out: the pool: those rows, numbered, with the `carried` columns and all their bins in one list. A cell is a bin of a
    feature, and a feature's first cell is for missing values. `n` is how many rows each stands for. -#}
{% import "engine.sql" as engine %}
SELECT {{ engine.row_number() }} AS i, draw, part, y, w, CASE WHEN chance > 0 THEN 1 / chance ELSE 0e0 END AS n
  {%- for column in carried %}, {{ column }}{% endfor %},
  {% set cells = [] %}
  {% for scale in rows.cells.scales %}
  {% set own = "CAST(" ~ scale.column ~ " AS INTEGER)" %}
  {% set first = loop.index0 * rows.cells.stride %}
  {% set _ = cells.append("coalesce(%s + %d, %d)" | format(engine.quotient(own, scale.step) if scale.step > 1 else own, first + 1, first)) %}
  {% endfor %}
  {{ engine.array(cells) }} AS cells
FROM {{ source }}
