{#- In: the `ordered` cells and their `totals`. Out: for each cell, the next place, and the sums up to its own.
    As in split/running.sql, all sequences are sorted into one, and each ends by taking its totals away again. -#}
SELECT * FROM (
  SELECT sequence, place, lead(place) OVER () AS next_place
  {%- for sum in sums %}, sum({{ sum }}) OVER (ROWS UNBOUNDED PRECEDING) AS upto_{{ sum }}{% endfor %}

  FROM (
    SELECT sequence, place, {{ sums | join(", ") }} FROM ordered
    UNION ALL
    SELECT sequence, NULL{% for sum in sums %}, -all_{{ sum }}{% endfor %} FROM totals
    ORDER BY sequence, place ASC NULLS LAST
  )
)
WHERE CASE WHEN next_place < place THEN error('DuckDB did not keep the order of sorted rows') ELSE place IS NOT NULL END
