{#- In: the training `relation`, and a fine grid for each of some `keys`.
    Out: each occupied cell's number of rows and its least and greatest value, from which bins are made.
    A relation that `is_wide` takes longer to plan for each key than its keys take to store. -#}
{% import "prepare/keys.sql" as spell %}
{% if is_wide %}
WITH narrow AS (SELECT {{ keys | map(attribute="column") | join(", ") }} FROM {{ relation }})
{% endif %}
{% for key in keys %}
{% set grid = grids[key.feature] %}
SELECT {{ key.feature }} AS f, cell, count(*) AS n, CAST(min(x) AS {{ key.result_type }}) AS low, CAST(max(x) AS {{ key.result_type }}) AS high
FROM (
  SELECT x, {{ spell.cell(grid, "x", grid.size, "SMALLINT") }} AS cell FROM (SELECT {{ spell.key(key) }} AS x FROM {{ "narrow" if is_wide else relation }}) AS keyed
) AS gridded
GROUP BY cell HAVING cell IS NOT NULL
{% if not loop.last %}
UNION ALL
{% endif %}
{% endfor %}
