{#- Spark's spelling of prepare/grid_counts.sql, in one pass: compiling a query for each feature takes longer. -#}
{% import "prepare/keys.sql" as spell %}
SELECT array({{ keys | join(", ", "feature") }})[position] AS f, cell, count(*) AS n, CAST(min(x) AS {{ keys[0].result_type }}) AS low, CAST(max(x) AS {{ keys[0].result_type }}) AS high
FROM (
  SELECT position, CAST(x AS {{ keys[0].shared_type }}) AS x, CASE position
{% for key in keys %}
    WHEN {{ loop.index0 }} THEN {{ spell.cell(grids[key.feature], "x", grids[key.feature].size) }}
{% endfor %}
  END AS cell
  FROM (
    SELECT posexplode(array({% for key in keys %}{{ spell.key(key) }}{{ ", " if not loop.last }}{% endfor %})) AS (position, x)
    FROM {{ relation }}
  ) AS keyed
  WHERE x IS NOT NULL
) AS gridded
GROUP BY position, cell
