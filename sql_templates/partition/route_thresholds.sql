{#- route.sql in one join, where every test is a threshold and no row is divided. The `splits` also have the child
    for each outcome (below, above, missing), which is -1 where rows are finished. -#}
{% from "partition/rows.sql" import rows, nullable_outcome %}
{% set child %}coalesce(s.below + (s.above - s.below) * {{ nullable_outcome(tested) }}, s.missing){% endset %}
{% if in_place %}
UPDATE {{ partition.table }} AS r SET node = {{ child }}
FROM {{ splits }} AS s
WHERE r.node = s.node
{% else %}
SELECT * FROM (
  SELECT {{ child }} AS node{{ ", held" if partition.has_held }}{{ ", w" if stats.weighted }}, {{ partition.carried | join(", ") }}
  FROM {{ rows(partition, tested.values() | map("first") | list) }}
  JOIN {{ splits }} AS s ON r.node = s.node
) AS moved
WHERE node >= 0{{ " AND w > 0" if stats.weighted }}
{% endif %}
