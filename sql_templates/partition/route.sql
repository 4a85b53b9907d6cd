{#- In: the `partition`, a level's `splits` (node, f, threshold, exact, base), and `edges` (edge, child, share), where
    an edge is its split's base plus an outcome. Out: each row at the child or children that its outcome leads to.
    Rows without an edge are finished: a new table leaves them out, and `in_place` they keep a node that no query
    asks for again. -#}
{% from "partition/rows.sql" import rows, outcome %}
{% if in_place %}
UPDATE {{ partition.table }} AS r SET node = e.child
FROM {{ splits }} AS s, {{ edges }} AS e
WHERE r.node = s.node AND e.edge = s.base + {{ outcome(tested) }}
{% else %}
SELECT e.child AS node{{ ", held" if partition.has_held }}{{ ", w * e.share AS w" if stats.weighted }}, {{ partition.carried | join(", ") }}
FROM {{ rows(partition, tested.values() | map("first") | list) }}
JOIN {{ splits }} AS s ON r.node = s.node
JOIN {{ edges }} AS e ON e.edge = s.base + {{ outcome(tested) }}
{{ "WHERE w * e.share > 0" if stats.weighted }}
{% endif %}
