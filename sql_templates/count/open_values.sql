{#- In: `sources`, the rows for each of some `keys`, and the `opened` bins (f, slot, centre), where a slot numbers a bin of
    one of the `nodes`. Out: the values that lie in those bins. -#}
{% for key in keys %}
SELECT node, {{ key.feature }} AS f, CAST({{ key.column }} AS {{ key.shared_type }}) AS v, {{ "y - centre AS " if stats.is_centred }}y{{ ", w" if stats.weighted }}
FROM {{ sources[key.feature] }}
JOIN (SELECT slot, centre FROM {{ opened }} WHERE f = {{ key.feature }}) AS opened ON (node - {{ nodes[0] }}) * {{ n_bins }} + {{ key.bin }} = slot
{{ "UNION ALL" if not loop.last }}
{% endfor %}
