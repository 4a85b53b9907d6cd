{#- In: the `partition` before any split, and `starts` (node, child). Out: its training rows, at each child. -#}
SELECT child AS node{{ ", held" if partition.has_held }}{{ ", w" if stats.weighted }}, {{ partition.carried | join(", ") }}
FROM {{ partition.table }} JOIN {{ starts }} USING (node){{ " WHERE NOT held" if partition.has_held }}
