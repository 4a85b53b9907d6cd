{#- In: `by_class`. Out: for each value, what its rows add to the left side's q and h (dl_) and take from the right
    side's (dr_), and the sums of those up to it.
    Each cell changes one class's term, so the cost does not grow with the number of classes. -#}
{% import "count/sums.sql" as sums %}
{% import "criteria/terms.sql" as terms %}
SELECT *, lead(v) OVER (PARTITION BY {{ keys }} ORDER BY {{ order }}) AS next_v
  {%- for c in stats.running %}, sum({{ c }}) OVER upto AS l_{{ c }}{% endfor %},
  sum(dl_q) OVER upto AS l_q, sum(dr_q) OVER upto AS gone_q, sum(dl_h) OVER upto AS l_h, sum(dr_h) OVER upto AS gone_h
FROM (
  SELECT {{ keys }}, {{ order }}, {{ sums.of_cells(stats.running) }},
    sum(w * (2 * c_before + w)) AS dl_q, sum(w * (2 * c_after + w)) AS dr_q,
    sum({{ terms.xlogx("(c_before + w)") }} - {{ terms.xlogx("c_before") }}) AS dl_h,
    sum({{ terms.xlogx("(c_after + w)") }} - {{ terms.xlogx("c_after") }}) AS dr_h
  FROM by_class
  GROUP BY {{ keys }}, {{ order }}
) AS changes
WINDOW upto AS (PARTITION BY {{ keys }} ORDER BY {{ order }} ROWS UNBOUNDED PRECEDING)
