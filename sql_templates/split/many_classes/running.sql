{#- In: `by_class`. Out: for each value, what its rows add to the q and h of those before it (dl_) and of those
    after it (dr_), and the sums over the rows before it (b_).
    Each cell changes one class's term, so the cost does not grow with the number of classes.

    With weights, the rows after it (r_) are summed from the other end. As the total less the rest, a light side
    would be lost in the rounding. -#}
{% import "count/sums.sql" as sums %}
{% import "criteria/terms.sql" as terms %}
{% macro so_far(x, directed) -%}
coalesce(sum({{ x }}) OVER (PARTITION BY {{ keys }} ORDER BY {{ directed }} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)
{%- endmacro %}
{% set forwards = order | ascending %}
{% set backwards = forwards | replace("ASC NULLS LAST", "DESC NULLS FIRST") %}
SELECT *, lead(v) OVER (PARTITION BY {{ keys }} ORDER BY {{ order | ascending }}) AS next_v
{% for c in stats.running + ("q", "h") %}
{% set left, right = (c, c) if c in stats.running else ("dl_" ~ c, "dr_" ~ c) %}
  , {{ so_far(left, forwards) }} AS b_{{ c }},
  {{ so_far(right, backwards) ~ " AS r_" ~ c if stats.weighted else so_far(right, forwards) ~ " + " ~ right ~ " AS gone_" ~ c }}
{% endfor %}
FROM (
  SELECT {{ keys }}, {{ order }}, {{ sums.of_cells(stats.running) }},
    sum(w * (2 * c_before + w)) AS dl_q, sum(w * (2 * c_after + w)) AS dr_q,
    sum({{ terms.xlogx("(c_before + w)") }} - {{ terms.xlogx("c_before") }}) AS dl_h,
    sum({{ terms.xlogx("(c_after + w)") }} - {{ terms.xlogx("c_after") }}) AS dr_h
  FROM by_class
  GROUP BY {{ keys }}, {{ order }}
) AS changes
