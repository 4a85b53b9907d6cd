{#- In: the cells in `source`. Out: for each group of `keys`, the columns `D` that describe its rows, and
    `missing`, the weight of the cells that are `is_missing`. The sums `apart` are also taken of those alone (m_). -#}
{% import "count/sums.sql" as sums %}
SELECT {{ keys }}, {{ sums.of_cells(stats.cell, D.prefix) }}{{ ", sum(" ~ stats.cell_weight ~ ") AS " ~ D.w if stats.classes }},
{% for c in apart %}
  sum(CASE WHEN {{ is_missing }} THEN {{ c }} ELSE 0 END) AS m_{{ c }},
{% endfor %}
  {{ "sum(CASE WHEN " ~ is_missing ~ " THEN " ~ stats.cell_weight ~ " ELSE 0 END)" if is_missing else "0e0" }} AS missing
FROM {{ source }}
GROUP BY {{ keys }}
