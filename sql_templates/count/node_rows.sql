{#- In: the `partition`, a range of its `nodes`, and some `columns`. Out: those nodes' training rows.
    Where it `centres`, a regression target is centred on its node's mean, so that a large offset costs no precision. -#}
{% from "partition/rows.sql" import rows %}
SELECT node, {{ "y - centre AS y" if centres else "y" }}{{ ", w" if stats.weighted }}, {{ columns | join(", ") }}
FROM {{ rows(partition, columns) }}{{ " JOIN " ~ frontier ~ " USING (node)" if centres }}
WHERE node BETWEEN {{ nodes[0] }} AND {{ nodes[-1] }}{{ " AND NOT held" if partition.has_held }}
