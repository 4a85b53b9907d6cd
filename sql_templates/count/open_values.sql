{#- In: `sources`, the rows for each of some `keys`, and the `opened` bins (f, slot, centre), where a slot numbers a
    bin of one of the `nodes`. If it `is_ranged`, only a bin's values from `low` to `high` are open.
    Out: the open values or, given their `grids`, the cells of those that they lie in. -#}
{% import "prepare/keys.sql" as spell %}
{% for key in keys %}
{% set value = spell.cell(grids[key.feature], key.column, grids[key.feature].size) if grids else key.column %}
SELECT node, {{ key.feature }} AS f, CAST({{ value }} AS {{ key.shared_type }}) AS v, {{ "y - centre AS " if stats.is_centred }}y{{ ", w" if stats.weighted }}
FROM {{ sources[key.feature] }}
JOIN (SELECT * FROM {{ opened }} WHERE f = {{ key.feature }}) AS opened ON (node - {{ nodes[0] }}) * {{ n_bins }} + {{ key.bin }} = slot
{% if is_ranged %}
{# As one expression this is no condition of the join, which would then have to hash. #}
WHERE CASE WHEN {{ key.column }} >= low THEN {{ key.column }} <= high END
{% endif %}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
