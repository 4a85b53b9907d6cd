{#- In: `cells` of categorical features, and `orders` (node, variant, is_first, is_exhaustive, scale).
    Out: for each category and order, its share of the class `variant`, or its mean target. A missing value has the code -1. -#}
SELECT node, f, coalesce(CAST(v AS INTEGER), -1) AS code, variant, is_first, is_exhaustive, {{ stats.cell | join(", ") }},
{% if stats.classes %}
  CASE variant{% for c in stats.classes %} WHEN {{ loop.index0 }} THEN {{ c }}{% endfor %} END / ({{ stats.cell_weight }}) AS mean
{% else %}
  s / scale / w AS mean
{% endif %}
FROM cells JOIN {{ orders }} USING (node)
{{ "WHERE v IS NOT NULL" if skips_missing }}
