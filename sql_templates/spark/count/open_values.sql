{#- Spark's spelling of count/open_values.sql, in one pass over the rows. -#}
SELECT node, f,
  CASE position{% for key in keys %} WHEN {{ loop.index0 }} THEN CAST({{ key.column }} AS {{ key.shared_type }}){% endfor %} END AS v,
  {{ "y - centre AS " if stats.is_centred }}y{{ ", w" if stats.weighted }}
FROM (SELECT *, posexplode(array({{ keys | join(", ", "bin") }})) AS (position, bin) FROM node_rows) AS feature_bins
JOIN (
  SELECT f, slot, centre, array_position(array({{ keys | join(", ", "feature") }}), f) - 1 AS place FROM {{ opened }}
) AS opened ON ((node - {{ nodes[0] }}L) * {{ n_bins }} + bin) * {{ keys | length }} + position = CAST(slot AS BIGINT) * {{ keys | length }} + place
