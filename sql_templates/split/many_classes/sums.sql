{#- split/sums.sql for many classes. -#}
{% import "count/sums.sql" as sums %}
{% import "criteria/terms.sql" as terms %}
SELECT {{ keys }}, {{ sums.of_cells(stats.cell, D.prefix) }}, sum(w * w) AS {{ D.q }}, sum({{ terms.xlogx("w") }}) AS {{ D.h }}, sum(missing) AS missing
FROM (
  SELECT {{ keys }}, {{ sums.of_cells(stats.cell) }}, {{ "sum(CASE WHEN " ~ is_missing ~ " THEN w ELSE 0 END)" if is_missing else "0e0" }} AS missing
  FROM {{ source }} GROUP BY {{ keys }}, y
) AS by_class
GROUP BY {{ keys }}
