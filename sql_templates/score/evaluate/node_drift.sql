{# In: `scored`, a query of score/run/scored.sql; over it, a row's `weight` and `actual`, its class's position or its
   value (NULL if unknown); `nodes` (number, last, parent, share, label), where a node's descendants are the
   numbers up to its `last`. For a fractional tree, `moves`: at each split's number, a CASE over the `tested`
   columns for the next node's number, which is 0 where the row stays and NULL where it lacks the value.
   Out: for each node that rows reach, their number, their weight, and their outcome: the share that is of the
   node's class, or the mean; then, by `w` alone, the weight of those with a class, and of those whose class is
   `positive`, the former's summed squares, and their summed `squared_deviation`; last, the effective rows.
   A row that goes down several branches counts in each by the branch's share. #}
{% set carried = (tested + ["weight", "unscaled", "actual"]) | join(", ") %}
WITH RECURSIVE stopped AS (
    SELECT {{ (tested + ["stop"]) | join(", ") }}, {{ weight }} AS weight, CAST(w AS DOUBLE) AS unscaled, {{ actual }} AS actual
    FROM ({{ scored }}) AS scored
),
{% if moves %}
spread AS (
    SELECT {{ carried }}, abs(stop) AS number, 1e0 AS part, CASE WHEN stop > 0 THEN 0 END AS next FROM stopped
    UNION ALL
    SELECT *, CASE number
{% for number, move in moves.items() %}
        WHEN {{ number }} THEN {{ move }}
{% endfor %}
        ELSE 0
    END
    FROM (
        SELECT {{ carried }}, child.number, part * CASE WHEN next IS NULL THEN child.share ELSE 1 END
        FROM spread JOIN {{ nodes }} AS child ON child.parent = spread.number
        WHERE next IS NULL OR next = child.number
    )
),
parts AS (SELECT number, part, weight, unscaled, actual FROM spread WHERE next = 0),
{% else %}
parts AS (SELECT stop AS number, 1e0 AS part, weight, unscaled, actual FROM stopped),
{% endif %}
arrivals AS (
    SELECT number, {{ "NULL" if is_regression else "actual" }} AS class,
        sum(part) AS n_rows,
        sum(part * weight) AS weight,
        sum(part * weight) FILTER (WHERE actual IS NOT NULL) AS known,
        sum(part * unscaled) FILTER (WHERE actual IS NOT NULL) AS unscaled,
        sum(part * unscaled * unscaled) FILTER (WHERE actual IS NOT NULL) AS squared,
        sum(part * weight * actual) AS total, sum(part * weight * weight) AS squared_weight,
        sum(part * unscaled * {{ squared_deviation }}) AS deviations
    FROM parts
    GROUP BY number, class
)
SELECT node.number, sum(n_rows), coalesce(sum(weight), 0),
{% if is_regression %}
    sum(total) / nullif(sum(known), 0)
{% else %}
    coalesce(sum(known) FILTER (WHERE class = node.label), 0) / nullif(sum(known), 0)
{% endif %}
    , coalesce(sum(unscaled), 0), coalesce(sum(unscaled) FILTER (WHERE class = {{ positive | literal }}), 0)
    , coalesce(sum(squared), 0), coalesce(sum(deviations), 0), coalesce(sum(weight) * sum(weight) / nullif(sum(squared_weight), 0), 0)
FROM {{ nodes }} AS node JOIN arrivals ON arrivals.number BETWEEN node.number AND node.last
GROUP BY node.number
