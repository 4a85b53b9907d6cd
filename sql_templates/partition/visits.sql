{#- In: the `partition`, a range of its `nodes`, and their `splits` (node, f, threshold, exact) unless they are roots.
    Out: each row's outcome of its node's test. -#}
{% from "partition/rows.sql" import rows, outcome %}
SELECT node, {{ outcome(tested) }} AS outcome, {{ "held" if partition.has_held else "FALSE AS held" }}, y, {{ "w" if stats.weighted else "1e0 AS w" }}
FROM {{ rows(partition, tested.values() | map("first") | list) }}{{ " JOIN " ~ splits ~ " AS s USING (node)" if tested }}
WHERE node BETWEEN {{ nodes[0] }} AND {{ nodes[-1] }}
