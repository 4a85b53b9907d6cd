{#- In: the `partition`, a range of its `nodes`, and some `columns`. Out: those nodes' training rows.
    Where it `centres`, a regression target is centred on its node's mean, so that a large offset costs no precision.
    If it `is_packed`, the node and the class are one number, which is quicker to group by. -#}
{% from "partition/rows.sql" import rows %}
SELECT {{ "(node - %d) * %d + y AS slot" | format(nodes[0], stats.n_classes) if is_packed else "node, y - centre AS y" if centres else "node, y" }}{{ ", w" if stats.weighted }}, {{ columns | join(", ") }}
FROM {{ rows(partition, columns) }}{{ " JOIN " ~ frontier ~ " USING (node)" if centres }}
WHERE {{ "TRUE" if reads_all else "node BETWEEN %d AND %d" | format(nodes[0], nodes[-1]) }}{{ " AND NOT held" if partition.has_held }}
