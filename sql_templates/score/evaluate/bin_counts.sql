{# In: a query of `rows` with a `segment`, and the `n`, `w` and `q` of score/evaluate/sample.sql; `bins`, an expression
   for the position of each distribution's bin; further `sums`, by name. Out: the sums in each bin of each segment. #}
{% from "engine.sql" import unpivot %}
SELECT segment, f, v AS bin, CAST(sum(n) AS DOUBLE) AS n, sum(w) AS w, sum(q) AS q{% for name in sums %}, sum({{ name }}) AS {{ name }}{% endfor %}

FROM (
    SELECT segment, n, w, q{% for name, term in sums.items() %}, {{ term }} AS {{ name }}{% endfor %}, {{ unpivot(bins) }}
    FROM ({{ rows }}) AS given
) AS cells
GROUP BY segment, f, v
