{#- In: `sequences` and their `totals`. Out: each cell with the next value, and the sums up to its own (upto_).

    DuckDB streams a window without partitions, which is several times faster than computing one with them. So all
    sequences are sorted into one, and each ends with a row that takes its totals away again. The sums are exact,
    so they come back to 0. -#}
SELECT * FROM (
  SELECT *, lead(v) OVER () AS next_v
    {%- for c in stats.running %}, sum({{ c }}) OVER (ROWS UNBOUNDED PRECEDING) AS upto_{{ c }}{% endfor %}

  FROM (
    SELECT {{ keys }}, v, {{ (stats.running + extra) | join(", ") }} FROM sequences
    UNION ALL
    SELECT {{ keys }}, NULL{% for c in stats.running %}, -t_{{ c }}{% endfor %}{{ ", NULL" * extra | length }} FROM totals{{ " WHERE variant = 0" if adds_variants }}
    ORDER BY {{ keys }}, v ASC NULLS LAST
  )
)
WHERE CASE WHEN next_v < v THEN error('DuckDB did not keep the order of sorted rows') ELSE v IS NOT NULL END
